package intrinsics

import . "github.com/bromovm/bromo/internal/cpu/arm64" //nolint:staticcheck // the notation of generated code

func (g *generator) addToCRC32C(size Size, from Address) {
	g.Load(size, spare0, from)
	g.Crc32(true, size, checksum, checksum, spare0)
}

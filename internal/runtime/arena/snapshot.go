package arena

import (
	"os"

	"github.com/bromovm/bromo/internal/os/vmem"
)

// Extent is a run of whole pages of the range.
type Extent struct{ Start, Size uint64 }

// ExtentOf covers the offsets from start, which begins a page, up to end.
func ExtentOf(start, end uint64) Extent { return Extent{start, vmem.PageUp(end) - start} }

// Extents are the parts of the range that hold metadata and code.
func (a *Arena) Extents() []Extent {
	return []Extent{ExtentOf(chunkStateStart, uint64(a.chunks.top)), ExtentOf(CodeStart, uint64(a.chunks.codeTop))}
}

// Map gives an extent of a fresh range its content from a snapshot, copy-on-write. The metadata must come first.
func (a *Arena) Map(e Extent, file *os.File, offset int64) error {
	if e.Start != CodeStart {
		return a.Part(e.Start, e.Start+e.Size).MapFile(file, offset)
	}
	a.frozenEnd = Code(e.Start + e.Size)
	a.chunks.codeTop = a.frozenEnd
	return a.code.Load(file, offset, e.Size)
}

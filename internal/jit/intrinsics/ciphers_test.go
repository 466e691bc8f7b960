//go:build (linux || darwin) && (amd64 || arm64)

package intrinsics

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding"
	"encoding/base64"
	"encoding/binary"
	gohash "hash"
	"hash/crc32"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/zlib"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func TestSHA(t *testing.T) {
	for class, digest := range map[string]gohash.Hash{"SHA": sha1.New(), "SHA2": sha256.New(), "SHA5": sha512.New()} {
		t.Run(class, func(t *testing.T) {
			r, name := newRig(t, false), Name{"sun/security/provider/" + class, "implCompress0", "([BI)V"}
			r.needs(name)
			size, wordSize := digest.BlockSize(), digest.BlockSize()/16
			readState := func(state object.Object) int {
				const magicSize = 4
				saved, err := digest.(encoding.BinaryMarshaler).MarshalBinary()
				r.core.Check(err)
				copy(state.Bytes(), saved[magicSize:])
				for word := range slices.Chunk(state.Bytes(), wordSize) {
					slices.Reverse(word)
				}
				return 0
			}
			for range 200 {
				state := r.array(map[int]classfile.Kind{4: 'I', 8: 'J'}[wordSize], digest.Size()/wordSize)
				bytes, from := r.window('B', size)
				readState(state)
				r.refuses(name, r.holder(state), bytes, int(bytes.Length())-size+1, slotOffset(0))
				r.refuses(name, r.holder(null), bytes, from, slotOffset(0))
				r.check(name, func() int {
					digest.Write(part(bytes, from, size))
					return readState(state)
				}, r.holder(state), bytes, from, slotOffset(0))
			}
		})
	}
}

func TestChecksums(t *testing.T) {
	r := newRig(t, false)
	castagnoli := crc32.MakeTable(crc32.Castagnoli)
	for _, c := range []struct {
		class, direct string
		takesEnd      bool
		update        func(uint32, []byte) uint32
	}{
		{"CRC32C", "updateDirectByteBuffer", true, func(sum uint32, p []byte) uint32 { return ^crc32.Update(^sum, castagnoli, p) }},
		{"Adler32", "updateByteBuffer", false, zlib.Adler32}, // last, since fewer CPUs have it
	} {
		onHeap, direct := Name{"java/util/zip/" + c.class, "updateBytes", "(I[BII)I"}, Name{"java/util/zip/" + c.class, c.direct, "(IJII)I"}
		r.needs(onHeap)
		try := func(n int) {
			bytes, from := r.window('B', n)
			if r.IntN(2) == 0 || n == longest { // the largest sums
				copy(bytes.Bytes(), slices.Repeat([]byte{0xff}, n))
			}
			sum, last := r.IntN(65521)<<16|r.IntN(65521), n+from*truth(c.takesEnd)
			model := func() int { return int(c.update(uint32(sum), part(bytes, from, n))) }
			r.refuses(onHeap, sum, bytes, from, last+100)
			r.refuses(onHeap, sum, bytes, from, last-n-1)
			if _, address := r.place(bytes, 0, true); r.IntN(2) == 0 {
				r.check(direct, model, sum, address, from, last)
			} else {
				r.check(onHeap, model, sum, bytes, from, last)
			}
		}
		r.eachLength(try)
		try(longest)
	}
}

func TestBase64(t *testing.T) {
	encode, decode := Name{"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V"}, Name{"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I"}
	r := newRig(t, false)
	r.needs(encode)
	for isURL, coding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		r.eachLength(func(groups int) {
			src, from := r.window('B', 3*groups)
			dst, to := r.window('B', 4*groups)
			r.refuses(encode, 1, src, from, from+3*groups-1, dst, to, isURL)
			r.refuses(encode, 1, src, from, from+3*groups, dst, int(dst.Length())-4*groups+1, isURL)
			r.check(encode, func() int {
				coding.Encode(part(dst, to, 4*groups), part(src, from, 3*groups))
				return 0
			}, 1, src, from, from+3*groups, dst, to, isURL)
		})
		for n := range 40 << 8 { // every byte, in each place of a vector
			groups, spare := 1+r.IntN(12), r.IntN(4)
			src, from := r.window('B', 4*groups+spare)
			dst, to := r.window('B', 3*groups)
			text, valid := part(src, from, 4*groups), groups
			coding.Encode(text, r.array('B', 3*groups).Bytes())
			at := n >> 8 % len(text)
			text[at] = byte(n)
			if !strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"+[]string{"+/", "-_"}[isURL], rune(text[at])) {
				valid = at / 4
			}
			r.check(decode, func() int {
				data, err := coding.DecodeString(string(text[:4*valid]))
				r.core.Check(err)
				return copy(part(dst, to, 3*groups), data)
			}, 1, src, from, from+4*groups+spare, dst, to, isURL, 0)
		}
	}
}

// gfTimes multiplies in AES's field.
func gfTimes(a, b byte) (product byte) {
	for ; b != 0; a, b = a<<1^a>>7*0x1b, b>>1 {
		product ^= a * (b & 1)
	}
	return product
}

func substitute(x byte) byte {
	inverse := x
	for range 253 {
		inverse = gfTimes(inverse, x)
	}
	spread := uint16(inverse) ^ uint16(inverse)<<1 ^ uint16(inverse)<<2 ^ uint16(inverse)<<3 ^ uint16(inverse)<<4
	return byte(spread) ^ byte(spread>>8) ^ 0x63
}

// aesCrypt makes a random key, and an object with its schedule for encryption (FIPS 197, section 5.2).
func (r *rig) aesCrypt() (object.Object, cipher.Block) {
	words := r.choose(4, 6, 8)
	schedule := slices.Clone(r.array('B', 4*words).Bytes())
	block, err := aes.NewCipher(schedule)
	r.core.Check(err)
	for i, constant := words, byte(1); i < 4*(words+7); i++ {
		word := [4]byte(schedule[4*i-4:])
		if i%words == 0 || words == 8 && i%4 == 0 {
			for j := range word {
				word[j] = substitute(word[j])
			}
		}
		if i%words == 0 {
			word, constant = [4]byte{word[1] ^ constant, word[2], word[3], word[0]}, gfTimes(constant, 2)
		}
		for j := range word {
			schedule = append(schedule, word[j]^schedule[4*(i-words)+j])
		}
	}
	keys := r.array('I', len(schedule)/4)
	setNumber(keys, len(schedule)/4, new(big.Int).SetBytes(schedule))
	return r.holder(keys), block
}

func TestCounterMode(t *testing.T) {
	name := Name{"com/sun/crypto/provider/CounterMode", "implCrypt", "([BII[BI)I"}
	r := newRig(t, false)
	r.needs(name)
	r.eachLength(func(n int) {
		crypt, block := r.aesCrypt()
		in, from := r.window('B', n)
		out, to := r.window('B', n)
		counter, stream := r.array('B', aesBlockSize), r.array('B', aesBlockSize)
		if r.IntN(2) == 0 {
			copy(counter.Bytes()[10:], "\xff\xff\xff\xff\xff\xfd")
		}
		mode := r.holder(crypt, counter, stream, null)
		used := &object.Elements[int32](mode)[3]
		*used = int32(r.choose(aesBlockSize, r.IntN(aesBlockSize)))
		class := int(arena.PtrTo(crypt.Class()))
		args := func(count, class int) []any {
			return []any{mode, in, from, count, out, to, slotOffset(0), class, slotOffset(0), slotOffset(1), slotOffset(2), slotOffset(3)}
		}
		r.refuses(name, args(n, 0)...)
		r.refuses(name, args(n+100, class)...)
		r.check(name, func() int {
			return modelCounterMode(block, counter.Bytes(), stream.Bytes(), used, part(in, from, n), part(out, to, n))
		}, args(n, class)...)
	})
}

// modelCounterMode keeps a block of key stream only if some of it is left over.
func modelCounterMode(block cipher.Block, counter, kept []byte, used *int32, in, out []byte) int {
	stream := kept
	for i := range in {
		if *used == aesBlockSize {
			stream = kept
			if len(in)-i >= aesBlockSize {
				stream = make([]byte, aesBlockSize)
			}
			block.Encrypt(stream, counter)
			next := new(big.Int).SetBytes(counter)
			next.Add(next, big.NewInt(1)).FillBytes(counter)
			*used = 0
		}
		out[i] = in[i] ^ stream[*used]
		*used++
	}
	return len(in)
}

// ghashTimes is algorithm 1 of NIST SP 800-38D.
func ghashTimes(x, y []int64) {
	var high, low uint64
	vHigh, vLow := uint64(y[0]), uint64(y[1])
	for i := range 128 {
		if x[i/64]<<(i%64) < 0 {
			high, low = high^vHigh, low^vLow
		}
		vHigh, vLow = vHigh>>1^vLow&1*0xe1<<56, vLow>>1|vHigh<<63
	}
	x[0], x[1] = int64(high), int64(low)
}

func TestGHASH(t *testing.T) {
	const class = "com/sun/crypto/provider/GHASH"
	multiply, process := Name{class, "blockMult", "([J[J)V"}, Name{class, "processBlocks", "([BII[J[J)V"}
	r := newRig(t, false)
	r.needs(process)
	for n := range 300 {
		blocks := n % 30
		state, key := r.array('J', 2), r.array('J', 2)
		sum, factor := object.Elements[int64](state), object.Elements[int64](key)
		if blocks == 0 {
			r.refuses(multiply, state, r.array('J', 1))
			r.check(multiply, func() int { ghashTimes(sum, factor); return 0 }, state, key)
			continue
		}
		data, from := r.window('B', blocks*aesBlockSize)
		r.refuses(process, data, from, blocks+5, state, key)
		r.check(process, func() int {
			for block := range slices.Chunk(part(data, from, blocks*aesBlockSize), aesBlockSize) {
				sum[0] ^= int64(binary.BigEndian.Uint64(block))
				sum[1] ^= int64(binary.BigEndian.Uint64(block[8:]))
				ghashTimes(sum, factor)
			}
			return 0
		}, data, from, blocks, state, key)
	}
}

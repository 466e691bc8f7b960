package bundle

// A compressed entry has the zip method 93, Zstandard. It is cut into frames of frameSize, which can be unpacked in
// parallel. An extra field holds little-endian 32-bit words: the CRC-32 of the compressed bytes, so that a bundle can be
// checked without unpacking it, and then the compressed size of each frame.

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const frameSize, framesField = 8 << 20, 0xb721

type compressed struct {
	data   []byte
	sum    uint32
	frames [][]byte
	size   int64 // when it is unpacked
}

// compressedOf returns nil unless the entry is well formed.
func compressedOf(entry *zip.File, data []byte) *compressed {
	const word = 4
	extra := entry.Extra
	if entry.Method != zstd.ZipMethodWinZip || len(extra) < 2*word || len(extra)%word != 0 || binary.LittleEndian.Uint16(extra) != framesField {
		return nil
	}
	c := &compressed{data: data, sum: binary.LittleEndian.Uint32(extra[word:]), size: int64(entry.UncompressedSize64)}
	for field := range slices.Chunk(extra[2*word:], word) {
		size := uint64(binary.LittleEndian.Uint32(field))
		if size > uint64(len(data)) {
			return nil
		}
		c.frames, data = append(c.frames, data[:size]), data[size:]
	}
	if c.size < 0 || int64(len(c.frames)) != (c.size+frameSize-1)/frameSize {
		return nil
	}
	return c
}

// inParallel runs the jobs on all processors, and returns their failures.
func inParallel(jobs []func() error) error {
	failures, turns := make([]error, len(jobs)), make(chan struct{}, runtime.GOMAXPROCS(0))
	var all sync.WaitGroup
	for i, job := range jobs {
		turns <- struct{}{}
		all.Go(func() {
			failures[i] = job()
			<-turns
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

// Entry is a file of a bundle.
type Entry struct {
	Name string
	Data []byte
}

// Write writes a bundle that starts at some position in its file. The same content always gives the same bytes.
func Write(w io.Writer, position int64, m Manifest, entries []Entry) error {
	manifest, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	frames, err := compress(entries)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	archive.SetOffset(position)
	err = store(archive, ManifestName, manifest)
	for i := 0; err == nil && i < len(entries); i++ {
		err = addEntry(archive, entries[i], frames[i])
	}
	return errors.Join(err, archive.SetComment(Mark), archive.Close())
}

func compress(entries []Entry) ([][][]byte, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithWindowSize(frameSize))
	if err != nil {
		return nil, err
	}
	defer encoder.Close()
	frames := make([][][]byte, len(entries))
	var jobs []func() error
	for i, e := range entries {
		frames[i] = slices.Collect(slices.Chunk(e.Data, frameSize))
		for j, plain := range frames[i] {
			jobs = append(jobs, func() error {
				frames[i][j] = encoder.EncodeAll(plain, nil)
				return nil
			})
		}
	}
	return frames, inParallel(jobs)
}

// addEntry stores what hardly shrinks, so that it needs no unpacking.
func addEntry(archive *zip.Writer, e Entry, frames [][]byte) error {
	data := bytes.Join(frames, nil)
	if len(data) >= len(e.Data)/20*19 {
		return store(archive, e.Name, e.Data)
	}
	le := binary.LittleEndian
	extra := le.AppendUint32(le.AppendUint16(le.AppendUint16(nil, framesField), uint16(4+4*len(frames))), crc32.ChecksumIEEE(data))
	for _, frame := range frames {
		extra = le.AppendUint32(extra, uint32(len(frame)))
	}
	return addRaw(archive, &zip.FileHeader{Name: e.Name, Method: zstd.ZipMethodWinZip, Extra: extra}, e.Data, data)
}

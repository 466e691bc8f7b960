package machine

import (
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The GNU C library keeps a locale either in a folder, with a file for each category, or in one archive for all. Both
// hold the same data for LC_CTYPE, which names the locale's encoding.

const localeFolder = "/usr/lib/locale"

// LocaleEncoding returns the encoding of an installed locale, whose name is language_COUNTRY.encoding@modifier. A system
// that has no folder of locales, as one with musl, takes any name, and then the encoding may be unknown.
func (*Machine) LocaleEncoding(name string, getenv func(string) string) (encoding string, installed bool) {
	plain, modifier, _ := strings.Cut(name, "@")
	place, asked, _ := strings.Cut(plain, ".")
	switch normal := normalEncoding(asked); {
	case name == "C" || name == "POSIX":
		return "ANSI_X3.4-1968", true
	case place == "C" && normal == "utf8":
		return "UTF-8", true
	case strings.Contains(name, "/"):
		return "", false
	}
	language, _, _ := strings.Cut(place, "_")
	archive := cmp.Or(getenv("LOCALE_ARCHIVE"), localeFolder+"/locale-archive")
	if encoding := encodingInArchive(archive, localeName(place, normalEncoding(asked), modifier)); encoding != "" {
		return encoding, true
	}
	for _, dir := range append(filepath.SplitList(getenv("LOCPATH")), localeFolder) {
		for _, candidate := range []string{name, localeName(place, normalEncoding(asked), modifier), localeName(place, "", modifier), place, language} {
			encoding := encodingInFolder(filepath.Join(dir, candidate))
			if encoding != "" && (asked == "" || normalEncoding(encoding) == normalEncoding(asked)) {
				return encoding, true
			}
		}
	}
	_, err := os.Stat(filepath.Dir(archive))
	return asked, err != nil
}

func localeName(place, encoding, modifier string) string {
	if encoding != "" {
		place += "." + encoding
	}
	if modifier != "" {
		place += "@" + modifier
	}
	return place
}

// normalEncoding spells one as the names of installed locales do.
func normalEncoding(name string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
}

// localeFile reads numbers and texts. What lies beyond its end reads as zero.
type localeFile struct{ io.ReaderAt }

func (f localeFile) word(at int64) int64 {
	var word [4]byte
	_, _ = f.ReadAt(word[:], at)
	return int64(binary.NativeEndian.Uint32(word[:]))
}

func (f localeFile) bytes(at, n int64) []byte {
	const longest = 1 << 20
	data := make([]byte, min(n, longest))
	_, _ = f.ReadAt(data, at)
	return data
}

// encoding reads the data of LC_CTYPE, which starts with a magic number, a count, and the offset of each item.
func (f localeFile) encoding(start int64) string {
	const items, encodingItem, longest = 8, 14, 64
	name, _, _ := strings.Cut(string(f.bytes(start+f.word(start+items+4*encodingItem), longest)), "\x00")
	return name
}

func encodingInFolder(dir string) string {
	file, err := os.Open(dir + "/LC_CTYPE")
	if err != nil {
		return ""
	}
	defer file.Close()
	return localeFile{file}.encoding(0)
}

// encodingInArchive searches the archive's table of names, whose entries are a hash, and the offsets of the name and of a
// record. That starts with a count of references, and then the offset of LC_CTYPE.
func encodingInArchive(path, name string) string {
	const tableAt, tableSizeAt, namesAt, namesUsedAt, entrySize = 8, 16, 20, 24, 12
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	f := localeFile{file}
	firstName := f.word(namesAt)
	names := "\x00" + string(f.bytes(firstName, f.word(namesUsedAt)))
	at := strings.Index(names, "\x00"+name+"\x00")
	if at < 0 {
		return ""
	}
	for entry := range slices.Chunk(f.bytes(f.word(tableAt), entrySize*f.word(tableSizeAt)), entrySize) {
		if len(entry) == entrySize && int64(binary.NativeEndian.Uint32(entry[4:])) == firstName+int64(at) {
			return f.encoding(f.word(int64(binary.NativeEndian.Uint32(entry[8:])) + 4))
		}
	}
	return ""
}

package cmdline

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
)

const pathSeparator = string(filepath.ListSeparator)

// ExpandWildcards replaces each "folder/*" of a class path by that folder's
// jars, sorted by name. A wildcard that matches nothing stays, as on `java`.
func ExpandWildcards(classPath string) string {
	entries := strings.Split(classPath, pathSeparator)
	for i, entry := range entries {
		folder, name := filepath.Split(entry)
		if name != "*" || exists(entry) {
			continue
		}
		files, _ := os.ReadDir(folder + ".") // Like any missing entry, an unreadable folder is skipped.
		var jars []string
		for _, file := range files {
			name := file.Name()
			if ext := filepath.Ext(name); (ext == ".jar" || ext == ".JAR") && !strings.Contains(name, pathSeparator) {
				jars = append(jars, folder+name)
			}
		}
		if jars != nil {
			entries[i] = strings.Join(jars, pathSeparator)
		}
	}
	return strings.Join(entries, pathSeparator)
}

// checkJar refuses, before a VM is booted for it, a -jar file that is missing,
// cut short or no zip at all. The JDK reports damage further in.
func checkJar(path string) error {
	const (
		endSignature = "PK\x05\x06"
		endLength    = 22 + math.MaxUint16 // The end record, with the longest comment.
	)
	file, err := os.Open(path)
	if err != nil {
		return commandError("Unable to access jarfile %s", path)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		tail := make([]byte, min(info.Size(), endLength))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err == nil && bytes.Contains(tail, []byte(endSignature)) {
			return nil
		}
	}
	return commandError("Invalid or corrupt jarfile %s", path)
}

//go:build linux || darwin

package platform

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/os/host"
)

const (
	localTime = "/etc/localtime"
	zoneInfo  = "/usr/share/zoneinfo"
)

// zoneSetting is the name of a zone, a file that holds one, or a POSIX rule.
func zoneSetting(h *host.Host) string {
	return cmp.Or(strings.TrimPrefix(h.Getenv("TZ"), ":"), localTime)
}

func zoneName(h *host.Host, _ string) string {
	name := zoneSetting(h)
	if path.IsAbs(name) {
		file := name
		if target, err := h.Files.Readlink(file); err == nil {
			name = path.Clean(target)
		}
		var named bool
		if _, name, named = strings.Cut(name, "zoneinfo/"); !named {
			name = zoneLike(h, file)
		}
	}
	return strings.TrimPrefix(name, "posix/")
}

// zoneLike names the zone of which a file is a copy, as container images often have it. The table of zones is in
// the system's zone folder.
func zoneLike(h *host.Host, file string) string {
	data, err := h.Files.ReadFile(file)
	if err != nil {
		return ""
	}
	table, _ := h.Files.ReadFile(zoneInfo + "/zone.tab")
	for line := range strings.Lines("\t\tUTC\n" + string(table)) {
		if columns := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(columns) > 2 {
			if other, _ := h.Files.ReadFile(zoneInfo + "/" + columns[2]); bytes.Equal(data, other) {
				return columns[2]
			}
		}
	}
	return file // which Java does not know, so it asks for the offset
}

// zoneOffset names the present offset of a zone that Java does not know.
func zoneOffset(h *host.Host) string {
	setting := zoneSetting(h)
	file := setting
	if !path.IsAbs(file) {
		file = zoneInfo + "/" + file
	}
	data, err := h.Files.ReadFile(file)
	if err != nil {
		data = zoneFileOf(setting)
	}
	return offsetName(data, time.Now())
}

func offsetName(zoneFile []byte, at time.Time) string {
	zone, err := time.LoadLocationFromTZData("", zoneFile)
	if err != nil {
		return "GMT"
	}
	return "GMT" + strings.TrimSuffix(at.In(zone).Format("Z07:00"), "Z")
}

// zoneFileOf wraps a POSIX rule in a zone file without transitions (RFC 9636), the only form in which Go reads one.
func zoneFileOf(rule string) []byte {
	const headerSize, typesAt, charactersAt, typeAndName = 44, 39, 43, 7
	block := make([]byte, headerSize+typeAndName)
	copy(block, "TZif2")
	block[typesAt], block[charactersAt] = 1, 1
	return slices.Concat(block, block, []byte("\n"+rule+"\n"))
}

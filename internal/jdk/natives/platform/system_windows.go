package platform

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerOwn(r *binding.Registry) {
	registerPreferences(r)
	r.Class("sun/io/Win32ErrorMode").Bind("setErrorMode", "(J)J", binding.Func1(func(e *binding.Env, mode int64) (int64, error) {
		if !e.Settings.OwnsProcess { // the mode is the Go program's, whose runtime has turned the dialogs off
			return mode, nil
		}
		return int64(e.Host.Machine.SetErrorMode(uint32(mode))), nil
	}))
	r.Class("sun/security/provider/NativeSeedGenerator").Bind("nativeGenerateSeed", "([B)Z", binding.Func1(func(_ *binding.Env, seed object.Handle) (bool, error) {
		_, err := rand.Read(seed.Get().Bytes())
		return err == nil, nil
	}))
}

// ownProperties are those that each system finds in its own way.
func ownProperties(h *host.Host) (all map[string]string, display, format locale) {
	account, _ := h.Machine.OwnAccount()
	displayTag, formatTag := h.Machine.Locales()
	if display, format = localeOf(displayTag), localeOf(formatTag); display.language == format.language {
		display = format // the system's texts come in few regions' forms, which says nothing of the user's
	}
	all = map[string]string{
		"os_name":         h.Machine.Product(),
		"os_arch":         "amd64",
		"sun_cpu_isalist": "amd64",
		"file_separator":  `\`,
		"path_separator":  ";",
		"line_separator":  "\r\n",
		"user_name":       cmp.Or(h.Getenv("USERNAME"), account.Name, "unknown"),
		"user_home":       cmp.Or(account.Home, h.Getenv("USERPROFILE"), `C:\`),
		"native_encoding": encodingOf(h.Machine.CodePage()),
	}
	for fd, stream := range []string{"stdin", "stdout", "stderr"} {
		if h.Descriptors.IsTerminal(host.FD(fd)) { // the host speaks Unicode with a console, whatever its code page
			all[stream+"_encoding"] = "UTF-8"
		}
	}
	return all, display, format
}

// localeOf reads a tag such as "de-CH", "sr-Latn-RS" or "ca-ES-valencia". An order of sorting may follow an underscore.
func localeOf(tag string) (l locale) {
	tag, _, _ = strings.Cut(tag, "_")
	parts := strings.Split(tag, "-")
	l.language = parts[0]
	for _, part := range parts[1:] {
		switch len(part) {
		case len("Latn"):
			l.script = part
		case len("CH"), len("419"):
			l.country = part
		default:
			l.variant = part
		}
	}
	return l
}

// encodingOf gives Java's name for a code page.
func encodingOf(page int) string {
	switch page {
	case 65001:
		return "UTF-8"
	case 936:
		return "GBK"
	case 54936:
		return "GB18030"
	case 874, 932, 949, 950, 1361:
		return fmt.Sprint("MS", page)
	default:
		return fmt.Sprint("Cp", page)
	}
}

// zoneName looks the system's zone up in the JDK's table, whose lines are "Windows's name:region:Java's name:".
func zoneName(h *host.Host, javaHome string) (found string) {
	const world = "001"
	name, region := h.Machine.TimeZone()
	table, _ := h.Files.ReadFile(javaHome + "/lib/tzmappings") // the JDK then asks for the offset
	for line := range strings.Lines(string(table)) {
		switch columns := strings.Split(line, ":"); {
		case len(columns) < 3 || columns[0] != name:
		case columns[1] == region:
			return columns[2]
		case columns[1] == world:
			found = columns[2]
		}
	}
	return found
}

// zoneOffset names the present offset of a zone that Java does not know.
func zoneOffset(h *host.Host) string {
	zone := time.FixedZone("", int(h.Machine.ZoneOffset().Seconds()))
	return "GMT" + strings.TrimSuffix(time.Now().In(zone).Format("Z07:00"), "Z")
}

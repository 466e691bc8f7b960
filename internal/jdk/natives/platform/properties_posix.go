//go:build linux || darwin

package platform

import (
	"cmp"
	"runtime"

	"github.com/bromovm/bromo/internal/os/host"
)

// ownProperties are those that each system finds in its own way.
func ownProperties(h *host.Host) (_ map[string]string, display, format locale) {
	name, home := "?", cmp.Or(h.Getenv("HOME"), "?")
	if account, found := h.Machine.OwnAccount(); found {
		name = account.Name
		if len(account.Home) > 1 {
			home = account.Home
		}
	}
	display, format = locales(h.Getenv, h.Machine.LocaleEncoding)
	return map[string]string{
		"os_name":         systemName,
		"os_arch":         map[string]string{"arm64": "aarch64", "amd64": nameOfAMD64}[runtime.GOARCH],
		"file_separator":  "/",
		"path_separator":  ":",
		"line_separator":  "\n",
		"user_name":       name,
		"user_home":       home,
		"native_encoding": cmp.Or(fixedEncoding, format.encoding),
	}, display, format
}

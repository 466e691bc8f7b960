//go:build linux || darwin || windows

package platform

import (
	"maps"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/host"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const rawProperties = "jdk/internal/util/SystemProps$Raw"

// platformProperties fills the array that SystemProps.Raw indexes with constants named after the properties. Those that a
// JDK has no constant for are left out.
func platformProperties(e *binding.Env) (object.Object, error) {
	raw, err := e.Class(rawProperties)
	if err != nil {
		return object.Object{}, err
	}
	values := make([]string, object.Get[int32](raw.Mirror().Get(), raw.OffsetOf(known.RawFixedLength)))
	var properties map[string]string
	e.Blocking(func() { properties = Properties(e.Host) })
	properties["file_encoding"] = properties["native_encoding"] // as JDK 21 calls it
	for name, value := range properties {
		if index := raw.DeclaredField("_"+name+"_NDX", "I"); index != nil {
			values[object.Get[int32](raw.Mirror().Get(), index.Offset)] = value
		}
	}
	return binding.NewArrayOf(e, "java/lang/String", values, func(value string) (object.Object, error) {
		if value == "" {
			return object.Object{}, nil
		}
		return e.NewString(value)
	})
}

type locale struct{ language, script, country, variant, encoding string }

// Properties are what the JDK learns of the machine and its user as it boots.
func Properties(h *host.Host) map[string]string {
	all, display, format := ownProperties(h)
	maps.Copy(all, map[string]string{
		"os_version":              h.Machine.Release(),
		"sun_arch_data_model":     "64",
		"sun_cpu_endian":          "little",
		"sun_io_unicode_encoding": "UnicodeLittle",
		"java_io_tmpdir":          h.Machine.TempDir(),
		"user_dir":                h.Files.Dir(),
		"sun_jnu_encoding":        "UTF-8", // names of files and arguments are UTF-8 in any locale, as they are in Go
		"display_language":        display.language,
		"display_script":          display.script,
		"display_country":         display.country,
		"display_variant":         display.variant,
		"format_language":         format.language,
		"format_script":           format.script,
		"format_country":          format.country,
		"format_variant":          format.variant,
	})
	return all
}

package renew

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/jdk/natives"
	"github.com/bromovm/bromo/internal/os/fdtable"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const timeZone, timeZoneClass = "user.timezone", "java/util/TimeZone"

// Surroundings are what a snapshot's JDK learnt of its user and machine. A new VM has its own, but for those that an
// option or the program chose.
type Surroundings struct {
	// Properties are the values that the system gave, which are empty where it gave none.
	Properties map[string]string
	// Given names the properties of the options.
	Given []string
	// TempDir, if set, takes the place of a temporary folder that was the VM's alone.
	TempDir string
}

// SurroundingsOf describes those of a running VM.
func SurroundingsOf(e *binding.Env, given []string, tempDir string) (*Surroundings, error) {
	s := &Surroundings{Given: slices.Compact(slices.Sorted(slices.Values(given))), TempDir: tempDir}
	return s, renewing(e, func(r *renewer) { s.Properties = r.systemProperties() })
}

// systemProperties are those that a cold boot would derive from the system now.
func (r *renewer) systemProperties() map[string]string {
	var platform map[string]string
	r.Blocking(func() { platform = natives.PlatformProperties(r.Host) })
	all := map[string]string{}
	for _, key := range []string{"user.name", "user.home", "os.version"} {
		all[key] = platform[strings.ReplaceAll(key, ".", "_")]
	}
	for _, stream := range []string{"native", "stdin", "stdout", "stderr"} {
		all[stream+".encoding"] = cmp.Or(platform[stream+"_encoding"], platform["native_encoding"])
	}
	for _, part := range []string{"language", "script", "country", "variant"} {
		display, format := platform["display_"+part], platform["format_"+part]
		if format == display {
			format = ""
		}
		all["user."+part], all["user."+part+".format"] = display, format
	}
	if r.initialized(timeZoneClass) != nil {
		all[timeZone] = r.callStatic(timeZoneClass, "getSystemTimeZoneID", "("+aString+")"+aString, r.getProperty("java.home").Value()).Handle.Text()
	}
	return all
}

func (r *renewer) surroundings(was *Surroundings) {
	if was.TempDir != "" {
		r.property(TempDir, was.TempDir)
	}
	now := r.systemProperties()
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if now[key] == was.Properties[key] || slices.Contains(was.Given, key) {
			continue
		}
		current := r.getProperty(key).Text()
		switch {
		case key == timeZone && (current == was.Properties[key] || strings.HasPrefix(current, "GMT")):
			r.forgetTimeZone(current)
		case current != was.Properties[key]: // the program has set it
		case now[key] == "":
			r.clearProperty(key)
		default:
			r.property(key, now[key])
		}
	}
}

func (r *renewer) clearProperty(key string) {
	r.callStatic("java/lang/System", "clearProperty", "("+aString+")"+aString, r.text(key).Value())
	r.changed[key] = true
}

// forgetTimeZone has the JDK ask the system again, unless the program has set a default of its own.
func (r *renewer) forgetTimeZone(id string) {
	zone := r.static(known.TimeZoneDefaultTimeZone).get()
	if zone.IsNull() || zone.Get().Field(known.TimeZoneId).Text() == id {
		r.clearProperty(timeZone)
	}
}

// readPropertiesAgain renews what the JDK has derived from the properties that changed.
func (r *renewer) readPropertiesAgain() {
	if r.changed[timeZone] {
		r.static(known.TimeZoneDefaultTimeZone).set(object.Handle{})
	}
	r.encoding(standardStreams[fdtable.Stdout], "stdout.encoding")
	r.encoding(standardStreams[fdtable.Stderr], "stderr.encoding")
	for key := range r.changed {
		if key != "user.dir" && key != timeZone && strings.HasPrefix(key, "user.") || key == "native.encoding" || key == "os.version" {
			r.staticProperties()
			return
		}
	}
}

// staticProperties runs the initializer of the class that keeps them once more, and derives the default locale anew.
func (r *renewer) staticProperties() {
	const locale, aLocale = "java/util/Locale", "Ljava/util/Locale;"
	derived := func() object.Value { return r.callStatic(locale, "initDefault", "()"+aLocale) }
	isDerived := r.initialized(locale) != nil &&
		r.call(r.static(known.LocaleDefaultLocale).get(), "equals", "(Ljava/lang/Object;)Z", derived()).Bool()
	if r.err == nil {
		_, r.err = r.Calls.Call(r.Thread, r.initialized(staticProperty).DeclaredMethod("<clinit>", "()V"))
	}
	if isDerived {
		r.static(known.LocaleDefaultLocale).set(derived().Handle)
		r.static(known.LocaleDefaultDisplayLocale).set(object.Handle{})
		r.static(known.LocaleDefaultFormatLocale).set(object.Handle{})
	}
}

// process renews what the JDK knows the process and the VM by.
func (r *renewer) process() {
	const handles = "java/lang/ProcessHandleImpl"
	if c := r.initialized(handles); c != nil {
		pid := r.callStatic(handles, "getCurrentPid0", "()J")
		current := r.new(handles, "(JJ)V", pid, r.callStatic(handles, "isAlive0", "(J)J", pid))
		for f := range fieldsOf(c) { // its name differs from one JDK to the next
			if f.IsStatic() && f.Descriptor() == "L"+handles+";" {
				r.become(slot{r, c.Mirror(), f.Offset}.get(), current)
			}
		}
	}
	if bean := r.static(known.ManagementFactoryHelperRuntimeMBean).get(); !bean.IsNull() {
		object.SetField(bean.Get(), known.RuntimeImplVmStartupTime, r.Settings.Start.UnixMilli())
	}
	if management := r.static(known.ManagementFactoryHelperJvm).get(); !management.IsNull() {
		management.Get().SetField(known.VMManagementImplVmArgs, object.Object{})
	}
	if chosen := r.static(known.UIDHostUniqueSet); !chosen.mirror.IsNull() {
		object.Set(chosen.mirror.Get(), chosen.offset, false)
	}
}

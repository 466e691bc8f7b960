package vmflags

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// Origin says who chose a flag's value, as HotSpot prints it.
type Origin string

// The origins.
const (
	Default     Origin = "default"
	CommandLine Origin = "command line"
	Ergonomic   Origin = "ergonomic"
	Management  Origin = "management"
)

// Value is a flag's canonical value.
type Value struct {
	Text   string
	Origin Origin
}

// Values are the flags of one VM. Any goroutine may use them. The methods that read panic for an unknown name.
type Values struct {
	mu     sync.Mutex
	chosen map[string]Value
}

// Set gives a flag a canonical value.
func (v *Values) Set(name, text string, origin Origin) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.chosen == nil {
		v.chosen = map[string]Value{}
	}
	v.chosen[name] = Value{text, origin}
}

// Get returns a flag's value.
func (v *Values) Get(name string) Value {
	v.mu.Lock()
	defer v.mu.Unlock()
	if value, ok := v.chosen[name]; ok {
		return value
	}
	f, found := Lookup(name)
	if !found {
		panic("no flag " + name)
	}
	return Value{f.Default, Default}
}

// IsOn reads a Switch.
func (v *Values) IsOn(name string) bool { return v.Get(name).Text == "true" }

// Int reads a whole number. One that is too large gives the largest.
func (v *Values) Int(name string) int64 {
	n, _ := strconv.ParseInt(v.Get(name).Text, 10, 64) // it is canonical
	return n
}

// Float reads a Real.
func (v *Values) Float(name string) float64 {
	x, _ := strconv.ParseFloat(v.Get(name).Text, 64) // it is canonical
	return x
}

// Shows reports whether a flag is unlocked or was given, and so is listed.
func (v *Values) Shows(f Flag) bool {
	switch {
	case f.Class == Diagnostic && v.IsOn("UnlockDiagnosticVMOptions"), f.Class == Experimental && v.IsOn("UnlockExperimentalVMOptions"):
		return true
	case f.Class == Diagnostic || f.Class == Experimental:
		return v.Get(f.Name).Origin != Default
	default:
		return true
	}
}

// PrintTable writes what -XX:+PrintFlagsFinal shows. Scripts read it by columns.
func (v *Values) PrintTable(w io.Writer) error {
	text := []byte("[Global flags]\n")
	for f := range All() {
		if v.Shows(f) {
			value := v.Get(f.Name)
			text = fmt.Appendf(text, "%9s %-40s = %-30s %20s {%s}\n", f.Type, f.Name, value.Text, "{"+f.Class+"}", value.Origin)
		}
	}
	_, err := w.Write(text)
	return err
}

// PrintChosen writes what -XX:+PrintCommandLineFlags shows: the flags that were given or computed, on one line.
func (v *Values) PrintChosen(w io.Writer) error {
	var words []string
	for f := range All() {
		switch value := v.Get(f.Name); {
		case value.Origin == Default:
		case f.Kind() != Switch:
			words = append(words, "-XX:"+f.Name+"="+value.Text)
		case value.Text == "true":
			words = append(words, "-XX:+"+f.Name)
		default:
			words = append(words, "-XX:-"+f.Name)
		}
	}
	_, err := fmt.Fprintln(w, strings.Join(words, " "))
	return err
}

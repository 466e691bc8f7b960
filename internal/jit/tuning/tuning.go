// Package tuning holds the flags that steer the compiler, as the command line gives them.
package tuning

import "strings"

// Flags steer the compiler. Zero values mean that the VM chooses.
type Flags struct {
	Threshold          int    // -XX:CompileThreshold
	Foreground         bool   // -XX:-BackgroundCompilation or -Xbatch
	Print              bool   // -XX:+PrintCompilation
	Verify             bool   // -XX:+VerifyIR
	BaselineCPU        bool   // -XX:+UseBaselineCPU
	DeoptimizeAtRandom int    // -XX:DeoptimizeAtRandom
	SampleInterval     int    // -XX:SampleInterval
	CodeCacheSize      uint64 // -XX:ReservedCodeCacheSize
	DisabledPasses     []string
	// Patterns of methods from -XX:CompileCommand, as java.lang.String.indexOf with * for any text.
	Exclude, Only, DontInline, Dump []string
}

// Command takes a -XX:CompileCommand. Commands that Bromo does not have are accepted, and have no effect.
func (c *Flags) Command(text string) bool {
	name, pattern, _ := strings.Cut(strings.Replace(text, " ", ",", 1), ",")
	list := map[string]*[]string{"exclude": &c.Exclude, "compileonly": &c.Only, "dontinline": &c.DontInline, "print": &c.Dump}[name]
	if list != nil {
		*list = append(*list, strings.NewReplacer("::", ".", "/", ".", ",", ".").Replace(pattern))
	}
	return name != "" && (list == nil || pattern != "")
}

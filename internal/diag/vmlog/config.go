package vmlog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/internal/format/vmflags"
)

// Topic is a set of tags, as a line shows it.
type Topic string

// The topics on which Bromo logs, all at the level info.
const (
	GC        Topic = "gc"
	ClassLoad Topic = "class,load"
	// RecorderStart is on by default, for -XX:StartFlightRecording.
	RecorderStart Topic = "jfr,startup"
)

// The outputs that are no files.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Output is where some topics go, and how.
type Output struct {
	Name       string // Stdout, Stderr or a file
	Topics     []Topic
	Decorators []string // by their long names, in the order of printing
	// A file that reaches FileSize is renamed, and FileCount such files are kept. With no count it just grows.
	FileCount int
	FileSize  uint64
}

// Config is the sum of the -Xlog options.
type Config []Output

// Has reports whether any output takes a topic.
func (c Config) Has(topic Topic) bool {
	return slices.ContainsFunc(c, func(o Output) bool { return slices.Contains(o.Topics, topic) })
}

// Parse adds an option, which is selections[:output[:decorators[:options]]].
func (c *Config) Parse(text string) error {
	switch text {
	case "disable":
		*c = nil
		return nil
	case "async", "async:drop", "async:stall":
		return nil
	}
	parts := append(splitOutsideQuotes(text), "", "", "")
	o := c.output(cmp.Or(strings.ReplaceAll(strings.TrimPrefix(parts[1], "file="), `"`, ""), Stdout))
	for selection := range strings.SplitSeq(strings.ToLower(cmp.Or(parts[0], "all")), ",") {
		if err := o.choose(selection); err != nil {
			return err
		}
	}
	return cmp.Or(o.decorate(strings.ToLower(parts[2])), o.rotate(parts[3]))
}

func splitOutsideQuotes(text string) (parts []string) {
	start, quoted := 0, false
	for i, c := range text {
		if c == '"' {
			quoted = !quoted
		} else if c == ':' && !quoted {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func (c *Config) output(name string) *Output {
	const defaultCount, defaultSize = 5, 20 << 20
	i := slices.IndexFunc(*c, func(o Output) bool { return o.Name == name })
	if i < 0 {
		i, *c = len(*c), append(*c, Output{Name: name, FileCount: defaultCount, FileSize: defaultSize})
	}
	return &(*c)[i]
}

// choose takes tag+tag[*][=level].
func (o *Output) choose(selection string) error {
	tags, level, _ := strings.Cut(selection, "=")
	wanted := slices.Contains([]string{"", "info", "debug", "trace"}, level)
	if !wanted && !slices.Contains([]string{"off", "warning", "error"}, level) {
		return fmt.Errorf("there is no level %q", level)
	}
	tags, orMore := strings.CutSuffix(tags, "*")
	named := strings.Split(tags, "+")
	for _, topic := range []Topic{GC, ClassLoad, RecorderStart} {
		own := strings.Split(string(topic), ",")
		hasAll := !slices.ContainsFunc(named, func(tag string) bool { return !slices.Contains(own, tag) })
		if tags == "all" || hasAll && (orMore || len(named) == len(own)) {
			o.Topics = slices.DeleteFunc(o.Topics, func(t Topic) bool { return t == topic })
			if wanted {
				o.Topics = append(o.Topics, topic)
			}
		}
	}
	return nil
}

func (o *Output) decorate(list string) error {
	names := strings.Split(cmp.Or(list, "uptime,level,tags"), ",")
	o.Decorators = nil
	for _, d := range decorators {
		named := func(name string) bool { return name == d.name || name == d.short }
		if slices.ContainsFunc(names, named) {
			o.Decorators, names = append(o.Decorators, d.name), slices.DeleteFunc(names, named)
		}
	}
	if len(names) > 0 && list != "none" {
		return fmt.Errorf("there is no decorator %q", names[0])
	}
	return nil
}

func (o *Output) rotate(options string) error {
	const mostFiles = 1000
	for option := range strings.SplitSeq(options, ",") {
		name, value, _ := strings.Cut(option, "=")
		ok := true
		switch name {
		case "", "foldmultilines":
		case "filesize":
			o.FileSize, ok = vmflags.ParseSize(value)
		case "filecount":
			count, err := strconv.ParseUint(value, 10, 16)
			o.FileCount, ok = int(count), err == nil && count <= mostFiles
		default:
			ok = false
		}
		if !ok {
			return fmt.Errorf("cannot use the output option %q", option)
		}
	}
	return nil
}

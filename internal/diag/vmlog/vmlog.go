// Package vmlog is -Xlog: which of the VM's messages go where, their decorations, and the rotation of their files.
package vmlog

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Process is what a log needs of its surroundings.
type Process struct {
	Stdout, Stderr io.Writer
	Files          Files
	Start          time.Time
	PID            int
	Hostname       func() string
}

// Log writes the messages of one VM. Any goroutine may use it.
type Log struct {
	process Process

	mu      sync.Mutex
	config  Config
	writers map[string]io.Writer // by the outputs' names
	files   []*rotatingFile
}

// Open makes the files of a Config. Close the Log even if that fails.
func Open(config Config, p Process) (*Log, error) {
	l := &Log{process: p, config: slices.Clone(config), writers: map[string]io.Writer{Stdout: p.Stdout, Stderr: p.Stderr}}
	for _, o := range config {
		if l.writers[o.Name] != nil {
			continue
		}
		name := strings.NewReplacer("%p", strconv.Itoa(p.PID), "%t", p.Start.Format("2006-01-02_15-04-05"), "%hn", p.Hostname()).Replace(o.Name)
		file, err := openRotating(p.Files, name, o.FileCount, o.FileSize)
		if err != nil {
			return l, fmt.Errorf("cannot write the log %s: %w", name, err)
		}
		l.writers[o.Name], l.files = file, append(l.files, file)
	}
	return l, nil
}

// Close closes the files.
func (l *Log) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, file := range l.files {
		err = errors.Join(err, file.Close())
	}
	l.config, l.files = nil, nil
	return err
}

// Has reports whether a topic is logged.
func (l *Log) Has(topic Topic) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.config.Has(topic)
}

// IsVerbose reports whether a topic goes to standard output.
func (l *Log) IsVerbose(topic Topic) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.config, func(o Output) bool { return o.Name == Stdout && slices.Contains(o.Topics, topic) })
}

// SetVerbose changes that.
func (l *Log) SetVerbose(topic Topic, on bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.config.SetVerbose(topic, on)
}

// SetVerbose is -verbose for one topic, or its opposite.
func (c *Config) SetVerbose(topic Topic, on bool) {
	selection := strings.ReplaceAll(string(topic), ",", "+")
	if !on {
		selection += "=off"
	}
	o := c.output(Stdout)
	o.Topics = slices.Clone(o.Topics)
	_ = o.choose(selection) // it is well formed
	if o.Decorators == nil {
		_ = o.decorate("")
	}
}

// Printf logs a line. A failure to write is ignored: a log must not stop the program.
func (l *Log) Printf(topic Topic, format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, o := range l.config {
		if !slices.Contains(o.Topics, topic) {
			continue
		}
		var line []byte
		m := message{&l.process, topic, time.Now()}
		for _, d := range decorators {
			if slices.Contains(o.Decorators, d.name) {
				line = fmt.Appendf(line, "[%v]", d.value(m))
			}
		}
		if line != nil {
			line = append(line, ' ')
		}
		_, _ = l.writers[o.Name].Write(append(fmt.Appendf(line, format, args...), '\n'))
	}
}

type message struct {
	*Process
	topic Topic
	at    time.Time
}

func (m message) uptime() time.Duration { return m.at.Sub(m.Start) }

const timeLayout = "2006-01-02T15:04:05.000-0700"

// decorators are in the order of printing.
var decorators = []struct {
	name, short string
	value       func(message) any
}{
	{"time", "t", func(m message) any { return m.at.Format(timeLayout) }},
	{"utctime", "utc", func(m message) any { return m.at.UTC().Format(timeLayout) }},
	{"uptime", "u", func(m message) any { return fmt.Sprintf("%.3fs", m.uptime().Seconds()) }},
	{"timemillis", "tm", func(m message) any { return fmt.Sprint(m.at.UnixMilli(), "ms") }},
	{"uptimemillis", "um", func(m message) any { return fmt.Sprint(m.uptime().Milliseconds(), "ms") }},
	{"timenanos", "tn", func(m message) any { return fmt.Sprint(m.at.UnixNano(), "ns") }},
	{"uptimenanos", "un", func(m message) any { return fmt.Sprint(m.uptime().Nanoseconds(), "ns") }},
	{"hostname", "hn", func(m message) any { return m.Hostname() }},
	{"pid", "p", func(m message) any { return m.PID }},
	{"tid", "ti", func(m message) any { return m.PID }}, // a goroutine has no thread of its own
	{"level", "l", func(message) any { return "info" }},
	{"tags", "tg", func(m message) any { return m.topic }},
}

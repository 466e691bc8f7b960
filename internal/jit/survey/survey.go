// Package survey is the profile that compiled code takes of itself.
//
// The interpreter's profile of a method mixes all its callers, and ends after its first thousand calls. A survey counts
// in the steady state, and apart for each place at which a method is inlined: HashMap.get sees strings here and integers
// there. The builder lays out a Plan as it adds the counters to a graph, and a later compilation reads the Findings.
package survey

import (
	"cmp"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
)

// Context is a chain of inlined calls, as a hash. Two that collide share their counts, which are only hints.
type Context uint64

// Root is the context of the method that is compiled.
const Root Context = 0

// Inlining is the context of a method that is called at a bytecode.
func (c Context) Inlining(bci int, callee arena.Ptr[object.Method]) Context {
	const goldenRatio = 0x9e3779b97f4a7c15
	mixed := (c + Context(callee)<<16 + Context(bci)) * goldenRatio
	return mixed ^ mixed>>29
}

// Place is a bytecode in a context.
type Place struct {
	Context Context
	BCI     int
}

// Entry stands for the BCI where a method's calls are counted.
const Entry = -1

// Outcome is what happened at a place: the BCI that a branch or a switch went to, or the offset of an object's class.
type Outcome uint32

// Others stands for the classes that found no room in a table.
const Others Outcome = 0

// A table of classes is TableRows pairs of a class and its count, and then the count of the others.
const (
	TableRows  = 6
	TableWords = 2*TableRows + 1
)

// Word is the index of a counter, or of a table's start.
type Word int32

type counter struct {
	Place
	outcome Outcome
}

// Plan says what the words of a survey count. The zero value is an empty one.
type Plan struct {
	counters map[counter]Word
	tables   map[Place]Word
	// Words is how many there are.
	Words int
}

func reserve[K comparable](p *Plan, words *map[K]Word, key K, size int) Word {
	if *words == nil {
		*words = map[K]Word{}
	}
	at, exists := (*words)[key]
	if !exists {
		at = Word(p.Words)
		(*words)[key] = at
		p.Words += size
	}
	return at
}

// Counter returns the word that counts an outcome.
func (p *Plan) Counter(at Place, o Outcome) Word { return reserve(p, &p.counters, counter{at, o}, 1) }

// Table returns the first word of the table of the classes that are seen at a place.
func (p *Plan) Table(at Place) Word { return reserve(p, &p.tables, at, TableWords) }

// Count is how often an outcome was seen.
type Count struct {
	Outcome Outcome
	Times   uint32
}

// Tally is the counts of one place, with the largest first.
type Tally []Count

// Of returns the count of one outcome.
func (t Tally) Of(o Outcome) uint32 {
	if i := slices.IndexFunc(t, func(c Count) bool { return c.Outcome == o }); i >= 0 {
		return t[i].Times
	}
	return 0
}

// Total is how often the place ran.
func (t Tally) Total() (total float32) {
	for _, c := range t {
		total += float32(c.Times)
	}
	return total
}

// Findings are the outcome of surveys. They never change, so compilations share them.
type Findings map[Place]Tally

// Read adds what a survey's words have counted to earlier findings, which may be nil. The code may still be counting.
func (p *Plan) Read(words []uint32, earlier Findings) Findings {
	found := make(Findings, len(earlier))
	maps.Copy(found, earlier)
	word := func(at Word) uint32 { return atomic.LoadUint32(&words[at]) }
	for c, at := range p.counters {
		found.add(c.Place, Count{c.outcome, word(at)})
	}
	for place, at := range p.tables {
		for row := at; row < at+2*TableRows; row += 2 {
			found.add(place, Count{Outcome(word(row)), word(row + 1)})
		}
		found.add(place, Count{Others, word(at + 2*TableRows)})
	}
	return found
}

func (f Findings) add(at Place, c Count) {
	if c.Times == 0 {
		return
	}
	c.Times += f[at].Of(c.Outcome)
	tally := slices.DeleteFunc(slices.Clone(f[at]), func(old Count) bool { return old.Outcome == c.Outcome })
	tally = append(tally, c)
	slices.SortFunc(tally, func(x, y Count) int { return cmp.Or(cmp.Compare(y.Times, x.Times), cmp.Compare(x.Outcome, y.Outcome)) })
	f[at] = tally
}

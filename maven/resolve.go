package maven

// Resolving goes through the dependencies level by level. The first to name an artifact wins, which is Maven's "nearest
// wins", and only a winner's own dependencies are looked at. A range is binding wherever it stands: if one rules out a
// winner, the walk starts again and knows it. The class path is then the tree of winners, each before its children.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/git-pkgs/pom"
)

// node is one mention of an artifact.
type node struct {
	Coordinate
	extension  string
	parent     *node
	exclusions []pom.Exclusion // its own, and those of its ancestors
	from       []*repository

	formerly []identity // before relocations
	model    *model
	children []*node // that have won
}

// identity is what two versions of an artifact share.
type identity struct{ group, artifact, classifier, extension string }

func (n *node) identity() identity { return identity{n.Group, n.Artifact, n.Classifier, n.extension} }

func (n *node) via() (way []Coordinate) {
	for p := n.parent; p.parent != nil; p = p.parent {
		way = append(way, p.Coordinate)
	}
	slices.Reverse(way)
	return way
}

func (n *node) fail(err error) error { return &Error{n.Coordinate, n.via(), err} }

func (n *node) excludes(c Coordinate) bool {
	return slices.ContainsFunc(n.exclusions, func(x pom.Exclusion) bool {
		return (x.GroupID == "*" || x.GroupID == c.Group) && (x.ArtifactID == "*" || x.ArtifactID == c.Artifact)
	})
}

// Resolve returns the jars that some libraries need at run time, those included, and downloads the missing ones. Each is
// named as [Parse] reads it. A failure to get one is an [*Error].
func (r *Resolver) Resolve(ctx context.Context, libraries ...string) ([]Artifact, error) {
	var wanted []Coordinate
	for _, text := range libraries {
		c, err := Parse(text)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, c)
	}
	w := &walk{Resolver: r, ranges: map[identity][]string{}}
	for {
		root, err := w.run(ctx, wanted)
		if err != nil {
			return nil, err
		}
		if root != nil {
			return r.download(ctx, root)
		}
	}
}

type walk struct {
	*Resolver
	ranges  map[identity][]string
	winners map[identity]*node
	losers  []*node // that no range allows
}

// run returns the root of the tree, or nil if it must run again.
func (w *walk) run(ctx context.Context, wanted []Coordinate) (*node, error) {
	root := new(node)
	w.winners, w.losers = map[identity]*node{}, nil
	var level []*node
	for _, c := range wanted {
		level = append(level, &node{Coordinate: c, extension: "jar", parent: root, from: w.store.configured})
	}
	for len(level) > 0 {
		if w.learnRanges(level) {
			return nil, nil
		}
		winners, err := w.choose(ctx, level)
		if err != nil {
			return nil, err
		}
		level = nil
		for _, n := range winners {
			n.parent.children, level = append(n.parent.children, n), append(level, w.dependenciesOf(n)...)
		}
	}
	for _, n := range w.losers {
		if w.winners[n.identity()] == nil {
			return nil, n.fail(fmt.Errorf("no version is in all of the ranges %v", w.ranges[n.identity()]))
		}
	}
	return root, nil
}

// learnRanges reports whether one of them rules out a winner.
func (w *walk) learnRanges(level []*node) (again bool) {
	for _, n := range level {
		if id := n.identity(); isRange(n.Version) && !slices.Contains(w.ranges[id], n.Version) {
			w.ranges[id] = append(w.ranges[id], n.Version)
			again = again || w.winners[id] != nil && !w.allows(id, w.winners[id].Version)
		}
	}
	return again
}

func (w *walk) allows(id identity, version string) bool {
	return !slices.ContainsFunc(w.ranges[id], func(text string) bool {
		r, _ := parseRange(text) // a bad one allows nothing
		return !r.contains(version)
	})
}

// choose returns the winners of a level, with their models, which it reads in parallel.
func (w *walk) choose(ctx context.Context, level []*node) (winners []*node, err error) {
	var candidates []*node
	taken := map[identity]bool{}
	for _, n := range level {
		id := n.identity()
		if w.winners[id] != nil || taken[id] {
			continue
		}
		if err := w.pin(ctx, n); err != nil {
			return nil, n.fail(err)
		}
		if isRange(n.Version) || !w.allows(id, n.Version) {
			w.losers = append(w.losers, n)
			continue
		}
		taken[id], candidates = true, append(candidates, n)
	}
	if err := inParallel(ctx, candidates, w.describe); err != nil {
		return nil, err
	}
	for _, n := range candidates {
		names := append(n.formerly, n.identity())
		rival := slices.IndexFunc(names, func(id identity) bool { return w.winners[id] != nil })
		if n.parent.excludes(n.Coordinate) { // by its new name
			continue
		}
		winner := n
		if rival >= 0 {
			winner = w.winners[names[rival]]
		} else {
			winners = append(winners, n)
		}
		for _, id := range names {
			w.winners[id] = cmp.Or(w.winners[id], winner)
		}
	}
	return winners, nil
}

// pin replaces a range with the highest version that all ranges allow, if there is one.
func (w *walk) pin(ctx context.Context, n *node) error {
	if !isRange(n.Version) {
		return nil
	}
	wanted, err := parseRange(n.Version)
	if err != nil {
		return err
	}
	if len(wanted) == 1 && wanted[0].low != "" && wanted[0] == (interval{low: wanted[0].low, high: wanted[0].low}) {
		n.Version = wanted[0].low
		return nil
	}
	versions, err := w.store.versions(ctx, n.Coordinate, n.from)
	if i := slices.IndexFunc(versions, func(version string) bool { return w.allows(n.identity(), version) }); i >= 0 {
		n.Version = versions[i]
	}
	return err
}

// inParallel returns the failure of the first node that has one, so that every run reports the same.
func inParallel(ctx context.Context, nodes []*node, do func(context.Context, *node) error) error {
	failures := make([]error, len(nodes))
	var all sync.WaitGroup
	for i, n := range nodes {
		all.Go(func() {
			if err := do(ctx, n); err != nil {
				failures[i] = n.fail(err)
			}
		})
	}
	all.Wait()
	return cmp.Or(failures...)
}

// describe reads a node's model, and follows its relocations.
func (w *walk) describe(ctx context.Context, n *node) (err error) {
	for seen := []Coordinate{n.Coordinate}; ; seen = append(seen, n.Coordinate) {
		n.model, err = w.models.effective(ctx, n.Coordinate, n.from)
		if _, isOthers := errors.AsType[needed](err); errors.Is(err, ErrNotFound) && !isOthers {
			return w.doWithoutPOM(ctx, n, err)
		}
		if err != nil || n.model.relocation == nil {
			return err
		}
		r := n.model.relocation
		moved := Coordinate{cmp.Or(r.GroupID, n.Group), cmp.Or(r.ArtifactID, n.Artifact), cmp.Or(r.Version, n.Version), n.Classifier}
		if moved == n.Coordinate {
			return nil
		}
		if slices.Contains(seen, moved) {
			return fmt.Errorf("its relocations form a cycle: %v", append(seen, moved))
		}
		n.formerly, n.Coordinate = append(n.formerly, n.identity()), moved
	}
}

// doWithoutPOM accepts a jar that has none, as Maven does.
func (w *walk) doWithoutPOM(ctx context.Context, n *node, missing error) error {
	if _, err := w.store.file(ctx, n.Coordinate, n.extension, n.from); err != nil {
		return missing
	}
	w.store.warn("%s has no POM, so its dependencies are not known", n.Coordinate)
	n.model = new(model)
	return nil
}

// types gives the classifier of each of the types of dependency that are jars.
var types = map[string]string{"jar": "", "bundle": "", "maven-plugin": "", "ejb": "", "ejb-client": "client", "test-jar": "tests"}

func (w *walk) dependenciesOf(n *node) (nodes []*node) {
	if slices.Contains([]string{"war", "ear", "rar", "par"}, n.extension) { // they hold their own
		return nil
	}
	from := w.models.withAll(n.from, n.model.repositories)
	for _, d := range n.model.dependencies {
		child := &node{Coordinate: Coordinate{d.GroupID, d.ArtifactID, d.Version, d.Classifier}, extension: d.Type, parent: n,
			exclusions: slices.Concat(n.exclusions, d.Exclusions), from: from}
		if classifier, isJar := types[d.Type]; isJar {
			child.extension, child.Classifier = "jar", cmp.Or(child.Classifier, classifier)
		}
		if !d.Optional && !slices.Contains([]string{"test", "provided", "system"}, d.Scope) && !n.excludes(child.Coordinate) {
			nodes = append(nodes, child)
		}
	}
	return nodes
}

func (n *node) appendJars(to []*node) []*node {
	if n.extension == "jar" {
		to = append(to, n)
	}
	for _, child := range n.children {
		to = child.appendJars(to)
	}
	return to
}

func (r *Resolver) download(ctx context.Context, root *node) ([]Artifact, error) {
	jars := root.appendJars(nil)
	artifacts := make([]Artifact, len(jars))
	err := inParallel(ctx, jars, func(ctx context.Context, n *node) (err error) {
		a := &artifacts[slices.Index(jars, n)]
		*a = Artifact{Coordinate: n.Coordinate, Licenses: n.model.licenses, Via: n.via()}
		for _, from := range n.from {
			if from.declared != "" && from.unusable == nil && from.releases {
				a.Repositories = append(a.Repositories, from.declared)
			}
		}
		if n.model.packaging == "pom" && n.Classifier == "" { // mostly a mere list of dependencies
			a.Path, err = r.store.optionalFile(ctx, n.Coordinate, "jar", n.from)
		} else {
			a.Path, err = r.store.file(ctx, n.Coordinate, "jar", n.from)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(artifacts, func(a Artifact) bool { return a.Path == "" }), nil
}

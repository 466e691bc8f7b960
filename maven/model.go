package maven

// Package pom parses a POM, fills in its properties, imports its BOMs and applies its dependency management. It decides on
// profiles and merges parents for the purposes of a scanner, where order does not matter and more is safer. So it is given
// POMs that are flat: with their active profiles and their parents merged in already, by Maven's rules.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/pom"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// models reads POMs, each once.
type models struct {
	store  *store
	system map[string]string
	parsed sync.Map // of a path to a func() (*flatPOM, error)
}

type flatPOM struct {
	pom.POM
	repositories []declaredRepository
}

// model is what resolving needs of an effective POM.
type model struct {
	packaging    string
	dependencies []pom.ResolvedDep
	repositories []declaredRepository
	licenses     []License
	relocation   *pom.Relocation
}

// read returns a POM with its active profiles. The result is shared.
func (m *models) read(ctx context.Context, gav pom.GAV, from []*repository) (*flatPOM, error) {
	path, err := m.store.file(ctx, Coordinate{gav.GroupID, gav.ArtifactID, gav.Version, ""}, "pom", from)
	if err != nil {
		return nil, err
	}
	once, _ := m.parsed.LoadOrStore(path, sync.OnceValues(func() (*flatPOM, error) { return m.parse(path) }))
	p, err := once.(func() (*flatPOM, error))()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (m *models) parse(path string) (*flatPOM, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // only prose has other characters
	if err != nil {
		return nil, err
	}
	parsed, err := pom.ParsePOM(text)
	if err != nil {
		return nil, err
	}
	var declared struct { // what package pom passes over
		Repositories []declaredRepository `xml:"repositories>repository"`
		Profiles     []profile            `xml:"profiles>profile"`
	}
	if bytes.Contains(text, []byte("<repositories>")) {
		_ = decodeXML(data, &declared) // it is stricter, and as much as it has read will do
	}

	p := &flatPOM{*parsed, declared.Repositories}
	p.Properties = maps.Collect(maps.All(p.Properties))
	if parent := p.Parent; parent != nil {
		trim(&parent.GroupID, &parent.ArtifactID, &parent.Version)
	}
	trim(&p.GroupID, &p.ArtifactID, &p.Version)
	p.Dependencies, p.DependencyManagement.Dependencies = override(nil, p.Dependencies), override(nil, p.DependencyManagement.Dependencies)
	anyActive := slices.ContainsFunc(p.Profiles, func(p pom.Profile) bool { return isActive(p.Activation, m.system) })
	for i, each := range p.Profiles {
		if !isActive(each.Activation, m.system) && (anyActive || !isTrue(each.Activation.ActiveByDefault)) {
			continue
		}
		maps.Copy(p.Properties, each.Properties)
		p.Dependencies = override(p.Dependencies, each.Dependencies)
		p.DependencyManagement.Dependencies = override(p.DependencyManagement.Dependencies, each.DependencyManagement.Dependencies)
		if i < len(declared.Profiles) {
			p.repositories = append(p.repositories, declared.Profiles[i].Repositories...)
		}
	}
	p.Profiles = nil
	return p, nil
}

func trim(fields ...*string) {
	for _, field := range fields {
		*field = strings.TrimSpace(*field)
	}
}

func managementKey(group, artifact, kind, classifier string) string {
	if kind == "" {
		kind = "jar"
	}
	return group + ":" + artifact + ":" + kind + ":" + classifier
}

func keyOf(d pom.Dep) string { return managementKey(d.GroupID, d.ArtifactID, d.Type, d.Classifier) }

// override adds dependencies to a list. One that is there already keeps its place, and takes the new content.
func override(list, more []pom.Dep) []pom.Dep { return merge(list, more, true) }

func merge(list, more []pom.Dep, replace bool) []pom.Dep {
	list, places := slices.Clone(list), map[string]int{}
	for i, d := range list {
		places[keyOf(d)] = i
	}
	for _, d := range more {
		trim(&d.GroupID, &d.ArtifactID, &d.Version, &d.Type, &d.Classifier, &d.Scope)
		if i, found := places[keyOf(d)]; !found {
			places[keyOf(d)], list = len(list), append(list, d)
		} else if replace {
			list[i] = d
		}
	}
	return list
}

// flatten merges a POM's parents into a copy of it. What the child declares wins, and comes first.
func (m *models) flatten(ctx context.Context, gav pom.GAV, from []*repository) (*flatPOM, error) {
	child, err := m.read(ctx, gav, from)
	if err != nil {
		return nil, err
	}
	flat, line := *child, []string{gav.String()}
	flat.Properties = maps.Clone(child.Properties)
	for p := child; p.Parent != nil; {
		from = m.withAll(from, p.repositories)
		parent, err := m.parentOf(ctx, p.Parent.GAV(), from)
		isCycle := slices.Contains(line, parent.String())
		line = append(line, parent.String())
		if isCycle {
			return nil, fmt.Errorf("its parents form a cycle: %s", strings.Join(line, " > "))
		}
		if err == nil {
			p, err = m.read(ctx, parent, from)
		}
		if err != nil {
			return nil, fmt.Errorf("its parent %s: %w", strings.Join(line[1:], " > "), needed{err})
		}
		flat.inherit(p)
	}
	own := child.EffectiveGAV()
	flat.GroupID, flat.Version, flat.Parent = own.GroupID, own.Version, nil
	flat.addProperties(m.system)
	if parent := child.Parent; parent != nil {
		for _, prefix := range []string{"project.parent.", "parent."} {
			flat.addProperties(map[string]string{prefix + "groupId": parent.GroupID, prefix + "artifactId": parent.ArtifactID, prefix + "version": parent.Version})
		}
	}
	return &flat, nil
}

// needed marks the failure to get a POM that another builds on, and so cannot be done without.
type needed struct{ error }

func (n needed) Unwrap() error { return n.error }

func (m *models) parentOf(ctx context.Context, gav pom.GAV, from []*repository) (pom.GAV, error) {
	if !isRange(gav.Version) {
		return gav, nil
	}
	wanted, err := parseRange(gav.Version)
	if err != nil {
		return gav, err
	}
	versions, err := m.store.versions(ctx, Coordinate{Group: gav.GroupID, Artifact: gav.ArtifactID}, from)
	if i := slices.IndexFunc(versions, wanted.contains); i >= 0 {
		gav.Version = versions[i]
	}
	return gav, err
}

func (m *models) withAll(from []*repository, declared []declaredRepository) []*repository {
	for _, d := range declared {
		from = m.store.with(from, d)
	}
	return from
}

func (p *flatPOM) inherit(parent *flatPOM) {
	p.addProperties(parent.Properties)
	p.Dependencies = merge(p.Dependencies, parent.Dependencies, false)
	p.DependencyManagement.Dependencies = merge(p.DependencyManagement.Dependencies, parent.DependencyManagement.Dependencies, false)
	p.repositories = slices.Concat(p.repositories, parent.repositories)
	if len(p.Licenses) == 0 {
		p.Licenses = parent.Licenses
	}
}

func (p *flatPOM) addProperties(weaker map[string]string) {
	for name, value := range weaker {
		if _, found := p.Properties[name]; !found {
			p.Properties[name] = value
		}
	}
}

// importer gives package pom the BOMs of one POM, and keeps the failure that it would only warn of.
type importer struct {
	*models
	from    []*repository
	fetched map[pom.GAV]bool
	failure error
}

func (i *importer) Fetch(ctx context.Context, gav pom.GAV) (*pom.POM, error) {
	// Package pom remembers a BOM once it has finished it, so it asks again only from within.
	p, err := i.flatten(ctx, gav, i.from)
	if i.fetched[gav] {
		err = errors.New("it imports itself")
	}
	i.fetched[gav] = true
	if err != nil {
		if i.failure == nil {
			i.failure = fmt.Errorf("its BOM %s: %w", gav, needed{err})
		}
		return nil, err
	}
	return &p.POM, nil
}

// effective returns an artifact's model. One that needs no dependencies is spared its BOMs.
func (m *models) effective(ctx context.Context, c Coordinate, from []*repository) (*model, error) {
	flat, err := m.flatten(ctx, pom.GAV{GroupID: c.Group, ArtifactID: c.Artifact, Version: c.Version}, from)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(flat.Dependencies, func(d pom.Dep) bool { return d.Scope != "test" && d.Scope != "provided" && !isTrue(d.Optional) }) {
		flat.DependencyManagement.Dependencies = nil
	}
	boms := &importer{models: m, from: m.withAll(from, flat.repositories), fetched: map[pom.GAV]bool{}}
	effective, err := pom.NewResolver(boms).ResolvePOM(ctx, &flat.POM, pom.Options{})
	if err = errors.Join(err, boms.failure); err != nil {
		return nil, err
	}
	return newModel(flat, effective), nil
}

// newModel fills in the properties in those parts that package pom leaves as they are.
func newModel(flat *flatPOM, effective *pom.EffectivePOM) *model {
	fill := func(text string) string {
		return variable.ReplaceAllStringFunc(strings.TrimSpace(text), func(reference string) string {
			name := reference[2 : len(reference)-1]
			return cmp.Or(effective.Properties[name], effective.Properties["project."+strings.TrimPrefix(name, "pom.")], reference)
		})
	}
	result := &model{packaging: fill(effective.Packaging)}
	for i, d := range effective.Dependencies {
		declared := flat.Dependencies[i]
		if _, managed := effective.DependencyManagement[managementKey(d.GroupID, d.ArtifactID, d.Type, d.Classifier)]; !managed {
			// The management of a plain jar is not that of its other types and classifiers.
			d.Scope, d.Exclusions = cmp.Or(fill(declared.Scope), "compile"), declared.Exclusions
		}
		d.Optional, d.Exclusions = isTrue(fill(declared.Optional)), slices.Clone(d.Exclusions)
		for j, x := range d.Exclusions {
			d.Exclusions[j] = pom.Exclusion{GroupID: fill(x.GroupID), ArtifactID: fill(x.ArtifactID)}
		}
		result.dependencies = append(result.dependencies, d)
	}
	for _, r := range flat.repositories {
		r.URL = fill(r.URL)
		result.repositories = append(result.repositories, r)
	}
	for _, l := range effective.Licenses {
		result.licenses = append(result.licenses, License{strings.Join(strings.Fields(fill(l.Name)), " "), fill(l.URL)})
	}
	if r := effective.Relocation; r != nil {
		result.relocation = &pom.Relocation{GroupID: fill(r.GroupID), ArtifactID: fill(r.ArtifactID), Version: fill(r.Version)}
	}
	return result
}

package loader

import (
	"fmt"
	"strings"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

func (r *Registry) newModule(l *object.Loader, name string, module object.Object) *object.Module {
	m := arena.Make[object.Module](r.arena, &l.Space)
	m.Serial, m.Name, m.Loader = r.globals.NextSerial(), r.arena.CopyText(&l.Space, name), arena.PtrTo(l)
	m.ObjectCell = r.heap.NewCell(l, object.Object{})
	r.bindModule(m, module)
	return m
}

func (r *Registry) bindModule(m *object.Module, module object.Object) {
	if !module.IsNull() {
		r.heap.FillCell(m.ObjectCell, module)
		object.SetMetadata(module, r.globals.Offsets.ModuleData, m)
	}
}

func (r *Registry) addUnnamedModule(l *object.Loader, module object.Object) {
	l.Unnamed = arena.PtrTo(r.newModule(l, "", module))
}

// SetBootUnnamedModule gives the boot loader's unnamed module its object.
func (r *Registry) SetBootUnnamedModule(module object.Object) {
	r.bindModule(r.Boot().Unnamed.Get(), module)
}

// ModuleOfPackage returns the module that a loader's classes of a package belong to.
func (r *Registry) ModuleOfPackage(l *object.Loader, pkg string) *object.Module {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p := l.Packages.Get(pkg).In(r.arena.Base()); p != nil {
		return p.Module.Get()
	}
	if base := r.globals.JavaBase.Get(); l.IsBoot() && base.Object().IsNull() {
		return base // the module system has not started, and nothing else can be loaded
	}
	return l.Unnamed.Get()
}

func (r *Registry) loaderOfModule(module object.Object) *object.Loader {
	return r.Of(module.Field(known.ModuleLoader))
}

// ModuleOf returns the Module of a java.lang.Module, or nil for null.
func (r *Registry) ModuleOf(module object.Object) *object.Module {
	if module.IsNull() {
		return nil
	}
	if m := object.Metadata[object.Module](module, r.globals.Offsets.ModuleData); m != nil {
		return m
	}
	return r.loaderOfModule(module).Unnamed.Get()
}

// DefineModule makes a named module of a java.lang.Module, with packages in internal form.
func (r *Registry) DefineModule(module object.Object, open bool, version string, packages []string) error {
	name, l := module.Field(known.ModuleName).Text(), r.loaderOfModule(module)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pkg := range packages {
		if p := l.Packages.Get(pkg).In(r.arena.Base()); p != nil {
			return throw.New(throw.IllegalState, "Package %s for module %s is already in another module, %s, defined to the class loader",
				pkg, name, p.Module.Get().Name.String())
		}
	}
	m := r.globals.JavaBase.Get()
	if name == javaBase && l.IsBoot() {
		r.bindModule(m, module)
		r.patchMirrors(module)
	} else {
		m = r.newModule(l, name, module)
	}
	m.Open, m.Version = open, r.arena.CopyText(&l.Space, version)
	records := arena.MakeSlice[object.Package](r.arena, &l.Space, len(packages))
	for i, pkg := range packages {
		records[i].Module = arena.PtrTo(m)
		l.Packages.Put(r.arena, &l.Space, pkg, arena.PtrTo(&records[i]))
	}
	return nil
}

// patchMirrors gives java.base to the classes that were made before it.
func (r *Registry) patchMirrors(module object.Object) {
	field := r.globals.Classes.Class.Get().OffsetOf(known.ClassModule)
	for c := range r.Classes {
		for ; c != nil; c = c.ArrayClass.Get() {
			c.Mirror().Get().SetObject(field, module)
		}
	}
}

func (r *Registry) addTo(list *arena.Ptr[object.ModuleList], owner, m *object.Module) {
	if !list.Get().Has(m) {
		link := arena.Make[object.ModuleList](r.arena, &owner.Loader.Get().Space)
		link.Serial, link.Next = m.Serial, *list
		list.Set(link)
	}
}

// AddReads makes one module read another, or every unnamed module if that is nil.
func (r *Registry) AddReads(from, to *object.Module) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if to == nil {
		from.ReadsUnnamed = true
	} else {
		r.addTo(&from.Reads, from, to)
	}
}

// Export exports a package to one module, or to all if that is nil.
func (r *Registry) Export(from *object.Module, pkg string, to *object.Module) error {
	return r.changePackage(from, pkg, func(p *object.Package) {
		if to == nil {
			p.Exported = true
		} else {
			r.addTo(&p.ExportedTo, from, to)
		}
	})
}

// ExportToUnnamed exports a package to every unnamed module.
func (r *Registry) ExportToUnnamed(from *object.Module, pkg string) error {
	return r.changePackage(from, pkg, func(p *object.Package) { p.ExportedToUnnamed = true })
}

func (r *Registry) changePackage(from *object.Module, pkg string, change func(*object.Package)) error {
	if !from.IsNamed() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	p := from.Loader.Get().Packages.Get(pkg).In(r.arena.Base())
	if p == nil || p.Module.Get() != from {
		return throw.New(throw.IllegalArgument, "package %s not found in from_module %s", pkg, from.Name.String())
	}
	change(p)
	return nil
}

// BootPackages returns each package in which the boot loader has defined a class, with its first class.
func (r *Registry) BootPackages() map[string]*object.Class {
	r.mu.Lock()
	defer r.mu.Unlock()
	packages := map[string]*object.Class{}
	for c := r.Boot().FirstClass.Get(); c != nil; c = c.Next.Get() {
		packages[c.Package()] = c
	}
	return packages
}

// Denial tells why one class cannot access another (JVMS 5.4.4), or is empty if it can.
func (r *Registry) Denial(from, to *object.Class) string {
	to = to.Element()
	source, target := from.Module.Get(), to.Module.Get()
	switch {
	case !to.Flags.Has(classfile.Public) && !from.SamePackage(to):
		return fmt.Sprintf("failed to access class %s from class %s (%s)", to, from, WhereBoth(to, from))
	case source == target || to.IsPrimitive():
		return ""
	}
	because := func(reason string, args ...any) string {
		return fmt.Sprintf("class %s (in %s) cannot access class %s (in %s) because ", from, identify(source), to, identify(target)) + fmt.Sprintf(reason, args...)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if source.IsNamed() && target != r.globals.JavaBase.Get() && !source.Reads.Get().Has(target) && (target.IsNamed() || !source.ReadsUnnamed) {
		return because("%s does not read %s", source, identify(target))
	}
	if !target.IsNamed() || target.Open {
		return ""
	}
	p := target.Loader.Get().Packages.Get(to.Package()).In(r.arena.Base())
	if p != nil && (p.Exported || p.ExportedToUnnamed && !source.IsNamed() || p.ExportedTo.Get().Has(source)) {
		return ""
	}
	return because("%s does not export %s to %s", target, strings.ReplaceAll(to.Package(), "/", "."), identify(source))
}

// Package redefine gives loaded classes new class files, for agents, debuggers and the flight recorder.
//
// A class keeps its identity, its fields and its mirror, and gets a new object.Version with new methods. Nothing of the
// old version changes but its methods' entry cells, so whoever is using it goes on undisturbed: a frame, a frozen
// virtual thread, a stack trace, or a resolution that is under way.
//
// An obsolete method's entry passes each call on to its successor. That covers every place which has resolved to the
// method: instructions, method handles and the Go program's prepared calls. Only the tables that select methods are
// rewritten, because the compiler reads them. It hears of the change, and drops the code that calls the old methods.
//
// If a flag allows it, methods that are in no table may come and go. A method keeps its index, so new ones go last,
// and one that is deleted leaves a successor that throws.
package redefine

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/link"
	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/arena"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Definition is a class and its new file. The caller keeps the class loaded.
type Definition struct {
	Class *object.Class
	// Bytes must not lie in the Java heap. Nil asks to retransform the class.
	Bytes []byte
}

// IsModifiable reports whether a class can be redefined.
func IsModifiable(c *object.Class) bool {
	return !c.IsArray() && !c.IsPrimitive() && !c.Is(object.Hidden) &&
		(c.Name() != "jdk/internal/vm/Continuation" || !c.DefiningLoader().IsBoot())
}

// change is a Definition that has passed every check.
type change struct {
	class    *object.Class
	follows  *object.Version
	file     *classfile.Class // with its methods in the class's order
	original []byte
}

// Classes redefines all the classes at once, or none. A Refusal says which rule stands against it.
func Classes(t *thread.Thread, r *link.Resolver, definitions []Definition) error {
	if slices.ContainsFunc(definitions, func(d Definition) bool { return !IsModifiable(d.Class) }) {
		return Unmodifiable
	}
	var changes []change
	for _, d := range definitions {
		c, err := prepare(t, r, d)
		if err != nil {
			return err
		}
		changes = append(slices.DeleteFunc(changes, func(earlier change) bool { return earlier.class == c.class }), c)
	}
	var versions []*object.Version
	for _, c := range changes { // all that can fail comes before the world stops
		if !c.isVoid() {
			versions = append(versions, r.Loaders.Builder(c.class.Loader.Get()).Version(c.class, c.file, c.original))
		} else {
			versions = append(versions, nil)
		}
	}
	isOvertaken := false // by another thread, whose methods may lie elsewhere
	t.StopTheWorld(func() {
		if isOvertaken = r.Loaders.MayAddAndDeleteMethods() && slices.ContainsFunc(changes, change.isStale); isOvertaken {
			return
		}
		redefined := make([]*object.Class, len(changes))
		for i, c := range changes {
			if redefined[i] = c.class; versions[i] != nil {
				install(versions[i], c.file)
			}
		}
		updateSubtypes(r.Loaders, redefined)
		for _, hear := range t.World.Events.Redefined.All() {
			hear(redefined)
		}
	})
	if isOvertaken {
		return Classes(t, r, definitions)
	}
	return nil
}

func (c change) isStale() bool { return c.class.Version() != c.follows }

// isVoid reports whether the class has this very file already, as after most retransformations.
func (c change) isVoid() bool {
	v := c.class.Version()
	return bytes.Equal(c.file.Pool.Data(), v.File.Get()) && bytes.Equal(c.original, v.Original.Get())
}

func prepare(t *thread.Thread, r *link.Resolver, d Definition) (change, error) {
	c := d.Class
	if err := r.Link(t, c); err != nil {
		return change{}, refusalFor(err)
	}
	read := thread.ClassFile{Loader: c.DefiningLoader(), Name: c.Name(), Redefined: c, Bytes: d.Bytes, IsRetransformed: d.Bytes == nil,
		ProtectionDomain: t.Handle(c.Mirror().Get().Field(known.ClassProtectionDomain))}
	if read.IsRetransformed {
		read.Bytes = c.Version().Untransformed()
	}
	if err := t.Transform(&read); err != nil {
		return change{}, err
	}
	file, err := r.Loaders.Parse(loader.Request{Loader: read.Loader, Bytes: read.Bytes})
	if err == nil {
		file, err = r.Loaders.CompleteEvent(read.Loader, c.Super.Get(), file)
	}
	if err != nil {
		return change{}, refusalFor(err)
	}
	if err := compare(c, file, r.Loaders.MayAddAndDeleteMethods()); err != nil {
		return change{}, err
	}
	prepared := change{c, c.Version(), file, read.Original}
	if !prepared.isVoid() && r.Loaders.Verifies() {
		if err := r.VerifyAs(t, c, file); err != nil {
			return change{}, refusalFor(err)
		}
	}
	return prepared, nil
}

// refusalFor names the fault that loading or linking has found in a class file.
func refusalFor(err error) error {
	switch {
	case throw.Is(err, throw.UnsupportedClassVersion):
		return UnsupportedVersion
	case throw.Is(err, throw.ClassFormat):
		return InvalidFormat
	case throw.Is(err, throw.ClassCircularity):
		return Circular
	case throw.Is(err, throw.Linkage):
		return FailsVerification
	case throw.Is(err, "java/lang/SecurityException"): // only another name can be a prohibited one
		return WrongName
	default:
		return err
	}
}

// install makes v its class's current version. The world is stopped.
func install(v *object.Version, file *classfile.Class) {
	c, methods := v.Class(), v.Methods.Get()
	globals := object.GlobalsOf(arena.BaseOf(c))
	for i, old := 0, c.Methods.Get(); i < len(old); i++ {
		methods[i].VtableIndex, methods[i].Overridden = old[i].VtableIndex, old[i].Overridden
		if !methods[i].Is(object.Deleted) {
			methods[i].Native, methods[i].Wrapper = old[i].Native, old[i].Wrapper
		}
		atomic.StoreUint32((*uint32)(&old[i].CompiledEntry), uint32(globals.Adapter))
		old[i].SetEntry(globals.ObsoleteEntry)
	}
	for old := c.Version(); old != nil; old = old.Previous.Get() {
		for i := range old.Methods.Get() {
			old.Methods.Get()[i].Successor.Set(&methods[i])
		}
	}
	for i, declared := range file.Fields {
		f := &c.Fields.Get()[i]
		f.Source, f.Attributes = arena.PtrTo(v), declared.Attributes
	}
	v.Previous, c.Latest = c.Latest, arena.PtrTo(v)
	c.Methods, c.Attributes, c.Major, c.Minor, c.This = v.Methods, v.Attributes, file.Major, file.Minor, file.This
}

// updateSubtypes rewrites their tables, and tells the JDK to drop what reflection has cached of them. The world is stopped.
func updateSubtypes(loaders *loader.Registry, redefined []*object.Class) {
	for c := range loaders.Classes {
		if c.IsPrimitive() || !slices.ContainsFunc(redefined, c.IsSubtypeOf) {
			continue
		}
		mirror := c.Mirror().Get()
		object.SetField(mirror, known.ClassClassRedefinedCount, object.GetField[int32](mirror, known.ClassClassRedefinedCount)+1)
		for ; c != nil; c = c.ArrayClass.Get() {
			updateTables(c)
		}
	}
}

func updateTables(c *object.Class) {
	update := func(slot *arena.Ptr[object.Method]) {
		if m := slot.Get(); m != nil && m.IsObsolete() {
			*slot = m.Successor
		}
	}
	for i := range c.Vtable() {
		update(&c.Vtable()[i])
	}
	for i := range c.SupertypeTable() {
		if e := &c.SupertypeTable()[i]; e.Selected != 0 {
			for index := range int(e.Class.Get().First.Methods.Len) { // those that were added are private
				update(e.SelectedAt(index))
			}
		}
	}
}

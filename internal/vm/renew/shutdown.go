package renew

// What the warm-up left to be done at exit is its own VM's work, and a new VM must not do it again. But a library
// registers its hook only once, and counts on it in every later run. Such a hook is known by having been added by a class
// initializer, by a static field that remembers it, or by several runs that added only one of its kind. It stays.

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/runtime/frame"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const threadClass, shutdownHooks = "java/lang/Thread", "java/lang/ApplicationShutdownHooks"

// The bits of a Thread's note.
const (
	makesRandomChild = 1 << iota // see bequeath
	addedOnce
	remembered
)

func threadNote(thread object.Object) *int32 { return binding.Note(thread, threadClass) }

func observeShutdownHooks(r *binding.Registry) {
	r.Class(threadClass).AddNote()
	r.Class(shutdownHooks).Observe("add", "", func(e *binding.Env, call frame.Frame) error {
		hook := argument(call, 0)
		for a := range e.Activations() {
			if a.Method.Name() == "<clinit>" && !hook.IsNull() {
				*threadNote(hook) |= addedOnce
			}
		}
		return nil
	})
}

func (r *renewer) hooks() (all []object.Handle) {
	registered := r.static(known.ApplicationShutdownHooksHooks).get()
	if registered.IsNull() {
		return nil
	}
	table := registered.Get().Field(known.IdentityHashMapTable)
	for i := 0; i < int(table.Length()); i += 2 { // keys and values take turns
		if hook := table.Element(i); !hook.IsNull() {
			all = append(all, r.Handle(hook))
		}
	}
	return all
}

// KeepSingleHooks follows several runs of a program. A hook that each run adds has others of its kind by then.
func KeepSingleHooks(e *binding.Env) {
	defer e.ReleaseHandles(e.Handles())
	byKind := map[*object.Class][]object.Handle{}
	for _, hook := range (&renewer{Env: e}).hooks() {
		kind := hook.Class()
		if task := hook.Get().Field(known.ThreadHolder).Field(known.FieldHolderTask); !task.IsNull() {
			kind = task.Class()
		}
		byKind[kind] = append(byKind[kind], hook)
	}
	for _, alike := range byKind {
		if len(alike) == 1 {
			*threadNote(alike[0].Get()) |= addedOnce
		}
	}
}

func surveyShutdownHooks(e *binding.Env) {
	defer e.ReleaseHandles(e.Handles())
	hooks := map[object.Object]bool{}
	for _, hook := range (&renewer{Env: e}).hooks() {
		hooks[hook.Get()] = true
		*threadNote(hook.Get()) &^= remembered
	}
	for c := range e.Loaders.Classes {
		for f := range fieldsOf(c) {
			if f.IsStatic() && f.Kind == classfile.Reference && hooks[c.Mirror().Get().Object(f.Offset)] {
				*threadNote(c.Mirror().Get().Object(f.Offset)) |= remembered
			}
		}
	}
}

func (r *renewer) shutdownWork() {
	for _, hook := range r.hooks() {
		if *threadNote(hook.Get())&(addedOnce|remembered) == 0 {
			r.callStatic(shutdownHooks, "remove", "(Ljava/lang/Thread;)Z", hook.Value())
		}
	}
	if files := r.static(known.DeleteOnExitHookFiles).get(); !files.IsNull() {
		r.call(files, "clear", "()V")
	}
}

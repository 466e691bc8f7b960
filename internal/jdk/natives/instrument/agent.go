package instrument

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/classes/loader"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/mutf8"
	"github.com/bromovm/bromo/internal/os/policy"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/thread"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

// Agents are those of one VM.
type Agents struct {
	// mu guards additions, and the agents' prefixes. It is never held across a safepoint.
	mu  sync.Mutex
	all atomic.Pointer[[]*agent] // an agent's position is what its InstrumentationImpl knows it by
	// readers are the serial numbers of the modules that have been made to read the agents' classes.
	readers sync.Map
}

type agent struct {
	*Jar
	instrumentation object.Handle
	// These two are indexed by kind.
	hasTransformers [2]atomic.Bool
	prefixes        [2][]string
	// busy has the thread.ID of each thread that is inside a transformer. What that loads is not shown to the agent.
	busy sync.Map
}

// kind tells the transformers that can retransform from the others, which come first.
type kind int

const (
	once kind = iota
	repeatable
)

func (a *Agents) list() []*agent {
	if all := a.all.Load(); all != nil {
		return *all
	}
	return nil
}

// Any reports whether an agent has been started.
func (a *Agents) Any() bool { return a.list() != nil }

func (a *Agents) add(e *binding.Env, added *agent) (number int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.Any() {
		services := e.Services
		e.World.Events.Reading.Add(func(t *thread.Thread, f *thread.ClassFile) error {
			return a.transform(&binding.Env{Thread: t, Services: services}, f)
		})
	}
	all := append(slices.Clip(a.list()), added)
	a.all.Store(&all)
	return int64(len(all) - 1)
}

// The ways in which an agent fails to start.
var (
	ErrBadJar         = errors.New("the agent's jar cannot be used")
	ErrNotOnClassPath = errors.New("the system class loader cannot take the agent's jar")
)

// Premain starts an agent of the command line, whose BootClassPath the boot loader has already.
func (a *Agents) Premain(e *binding.Env, jar *Jar) error {
	return a.start(e, jar, "loadClassAndCallPremain", false)
}

// Attach starts an agent in a VM that is running, from a text such as "agent.jar=options".
func (a *Agents) Attach(e *binding.Env, text string, warns bool) (err error) {
	var jar *Jar
	if e.Blocking(func() { jar, err = ReadJar(e.Host, text, agentClass) }); err != nil {
		return errors.Join(ErrBadJar, err)
	}
	if err := e.LoadModule("java.instrument"); err != nil {
		return err
	}
	return a.startLate(e, jar, warns)
}

// launch starts the agent of the executable jar.
func (a *Agents) launch(e *binding.Env, file object.Handle) (err error) {
	var jar *Jar
	path := file.Text()
	if e.Blocking(func() { jar, err = readJar(e.Host, path, launcherAgentClass) }); err != nil {
		return err
	}
	jar.options = new(string)
	return a.startLate(e, jar, false)
}

func (a *Agents) startLate(e *binding.Env, jar *Jar, warns bool) error {
	if err := checkAllowed(e); err != nil {
		return err
	}
	for _, entry := range jar.BootClassPath {
		if appendToBoot(e, entry) != nil {
			e.Blocking(func() {
				fmt.Fprintf(e.Host.Stderr(), "WARNING: %s not added to bootstrap class loader search: Illegal argument or not JAR file\n", entry)
			})
		}
	}
	return a.start(e, jar, "loadClassAndCallAgentmain", warns)
}

// checkAllowed asks a sandbox. An agent can open the JDK and rewrite it.
func checkAllowed(e *binding.Env) error {
	if e.Host.Guard.Check(policy.BreakSafety, "an agent") != nil {
		return throw.New("java/lang/SecurityException", "the sandbox allows no agent")
	}
	return nil
}

func (a *Agents) start(e *binding.Env, jar *Jar, entry string, warns bool) error {
	if err := appendToSystem(e, jar.path); throw.IsUnwind(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %s", ErrNotOnClassPath, err.Error())
	}
	cell := e.Heap().NewCell(e.Loaders.Boot(), object.Object{})
	number := a.add(e, &agent{Jar: jar, instrumentation: cell.In(e.Range())})
	instrumentation, err := e.New(implementation, "(JZZZ)V", object.Long(number), object.Bool(jar.canRedefine), object.Bool(jar.canSetPrefix), object.Bool(warns))
	if err != nil {
		return err
	}
	e.Heap().FillCell(cell, instrumentation.Get())
	var options object.Handle
	class, err := e.Keep(e.NewString(jar.class))
	if err == nil && jar.options != nil {
		options, err = e.Keep(e.NewString(*jar.options))
	}
	if err == nil {
		_, err = e.Call(instrumentation, entry, "("+aString+aString+")V", class.Value(), options.Value())
	}
	return err
}

func appendToBoot(e *binding.Env, path string) (err error) {
	place := loader.Place{Path: path}
	if e.Blocking(func() { place.FS, _, err = openJar(e.Host, path) }); err != nil {
		return throw.Bare(throw.IllegalArgument)
	}
	e.Loaders.Distrust(e.Thread)
	e.Loaders.Append(place)
	return nil
}

func appendToSystem(e *binding.Env, path string) error {
	system, err := e.CallStatic("java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	text, err := e.Keep(e.NewString(path))
	if err == nil {
		_, err = e.Call(system.Handle, "appendToClassPathForInstrumentation", "("+aString+")V", text.Value())
	}
	if throw.Is(err, throw.NoSuchMethod) {
		return throw.New(throw.UnsupportedOperation, "the system class loader has no method appendToClassPathForInstrumentation")
	}
	return err
}

// transform passes a class file through the transformers of all agents.
func (a *Agents) transform(e *binding.Env, f *thread.ClassFile) error {
	defer e.ReleaseHandles(e.Handles())
	for _, k := range []kind{once, repeatable} {
		for _, agent := range a.list() {
			if !agent.hasTransformers[k].Load() || k == once && f.IsRetransformed {
				continue
			}
			module := moduleOf(e, f)
			changed, err := agent.transform(e, f, module, k)
			if err == nil && changed != nil && module.IsNamed() {
				err = a.letRead(e, module)
			}
			switch {
			case throw.IsUnwind(err):
				return err
			case err != nil || changed == nil: // a transformer that fails changes nothing
			case k == once:
				f.Bytes = changed
			default:
				f.ReplaceForNow(changed)
			}
		}
	}
	return nil
}

func moduleOf(e *binding.Env, f *thread.ClassFile) *object.Module {
	if f.Redefined != nil {
		return f.Redefined.Module.Get()
	}
	return e.Loaders.ModuleOfPackage(f.Loader, object.PackageOf(f.Name))
}

// letRead lets a module whose class was transformed use the classes of agents.
func (a *Agents) letRead(e *binding.Env, module *object.Module) (err error) {
	if _, reads := a.readers.LoadOrStore(module.Serial, nil); !reads {
		_, err = e.CallStatic("jdk/internal/module/Modules", "transformedByAgent", "(Ljava/lang/Module;)V", module.Object().Value())
	}
	return err
}

func (a *agent) transform(e *binding.Env, f *thread.ClassFile, module *object.Module, k kind) (_ []byte, err error) {
	if _, isBusy := a.busy.LoadOrStore(e.ID, nil); isBusy {
		return nil, nil
	}
	defer a.busy.Delete(e.ID)
	var name, redefined object.Handle
	if f.Redefined != nil {
		redefined = f.Redefined.Mirror()
	}
	bytes, err := e.Keep(e.NewBytes(f.Bytes))
	if err == nil && f.Name != "" {
		name, err = e.Keep(e.NewStringOfChars(mutf8.Decode(f.Name)))
	}
	if err != nil {
		return nil, err
	}
	result, err := e.Call(a.instrumentation, "transform",
		"(Ljava/lang/Module;Ljava/lang/ClassLoader;"+aString+aClass+"Ljava/security/ProtectionDomain;[BZ)[B",
		module.Object().Value(), f.Loader.Object().Value(), name.Value(), redefined.Value(), f.ProtectionDomain.Value(), bytes.Value(), object.Bool(k == repeatable))
	if err != nil || result.Handle.IsNull() {
		return nil, err
	}
	return append([]byte{}, result.Handle.Get().Bytes()...), nil
}

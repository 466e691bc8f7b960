package recorder

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/format/jfr"
	"github.com/bromovm/bromo/internal/format/known"
	"github.com/bromovm/bromo/internal/os/processes"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/runtime/throw"
)

const (
	aString = "Ljava/lang/String;"
	aClass  = "Ljava/lang/Class;"
	aThread = "Ljava/lang/Thread;"
	aWriter = "L" + writerClass + ";"
)

type (
	env    = binding.Env
	handle = object.Handle
)

func getter[R object.Primitive](figure func(*env) R) binding.Function {
	return binding.Func0(func(e *env) (R, error) { return figure(e), nil })
}

func setter[T binding.Parameter](set func(T)) binding.Function {
	return binding.Proc1(func(_ *env, v T) error {
		set(v)
		return nil
	})
}

func action(do func()) binding.Function {
	return binding.Proc0(func(*env) error {
		do()
		return nil
	})
}

// Register binds the natives of JDK 25's recorder. That of JDK 21 has others, and is told that there is none.
func (r *Recorder) Register(registry *binding.Registry) {
	c := registry.Class("jdk/jfr/internal/JVM")
	c.Bind("registerNatives", "()V", binding.Proc0(func(e *env) error {
		if e.Globals.JDK == known.JDK21 {
			return throw.New(throw.UnsatisfiedLink, "Bromo's Flight Recorder needs JDK 25")
		}
		return nil
	}))
	c.Bind("isAvailable", "()Z", getter(isAvailable))
	c.Bind("createJFR", "(Z)Z", binding.Func1(r.create))
	c.Bind("destroyJFR", "()Z", getter(func(*env) bool { return r.isRecording.Swap(false) || r.IsCreated() }))
	r.bindOutput(c)
	r.bindSettings(c)
	r.bindEvents(c)
	r.bindClasses(c)
	bindMachine(c)
	bindAbsent(c)
}

func (r *Recorder) bindOutput(c binding.Binder) {
	c.Bind("beginRecording", "()V", action(func() { r.isRecording.Store(r.IsCreated()) }))
	c.Bind("isRecording", "()Z", getter(func(*env) bool { return r.isRecording.Load() }))
	c.Bind("endRecording", "()V", binding.Proc0(r.endRecording))
	c.Bind("setOutput", "("+aString+")V", binding.Proc1(r.setOutput))
	c.Bind("flush", "()V", binding.Proc0(r.flush))
	c.Bind("markChunkFinal", "()V", action(func() { r.output.isLast.Store(true) }))
	c.Bind("getChunkStartNanos", "()J", getter(func(*env) int64 { return r.output.start.Load() }))
	c.Bind("setFileNotification", "(J)V", setter(r.output.largest.Store))
	c.Bind("shouldRotateDisk", "()Z", getter(func(*env) bool { return r.output.size.Load() > max(r.output.largest.Load(), 1<<20) }))
	c.Bind("setMemorySize", "(J)V", setter(func(size int64) { r.locked(func() { r.memorySize = size }) }))
	c.Bind("storeMetadataDescriptor", "([B)V", setter(func(bytes handle) {
		r.locked(func() {
			r.metadata = jfr.Metadata{Number: r.metadata.Number + 1, Bytes: append([]byte{}, bytes.Get().Bytes()...)}
		})
	}))
	c.Bind("emitDataLoss", "(J)V", setter(r.reportLoss))
}

func (r *Recorder) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// change applies a setting to one of the VM's events. The JDK applies those of the others itself.
func (r *Recorder) change(e *env, id int64, apply func(*setting)) (bool, error) {
	if err := r.readTypes(e); err != nil || r.settings[uint64(id)] == nil {
		return false, err
	}
	apply(r.settings[uint64(id)])
	return true, nil
}

func (r *Recorder) bindSettings(c binding.Binder) {
	c.Bind("setEnabled", "(JZ)V", binding.Proc2(func(e *env, id int64, on bool) error {
		_, err := r.change(e, id, func(s *setting) {
			if s.isEnabled.Store(on); s.Name == allocationSample {
				r.watchAllocation(e.World, on)
			}
		})
		return err
	}))
	c.Bind("setStackTraceEnabled", "(JZ)V", binding.Proc2(func(e *env, id int64, on bool) error {
		_, err := r.change(e, id, func(s *setting) { s.hasStackTrace.Store(on && s.Has(jfr.StackTrace)) })
		return err
	}))
	c.Bind("setThreshold", "(JJ)Z", binding.Func2(func(e *env, id, ticks int64) (bool, error) {
		return r.change(e, id, func(s *setting) { s.threshold.Store(ticks) })
	}))
	c.Bind("setThrottle", "(JJJ)Z", binding.Func3(func(e *env, id, events, milliseconds int64) (bool, error) {
		return r.change(e, id, func(s *setting) { s.spacing.Store(spacing(events, milliseconds)) })
	}))
	c.Bind("setMethodSamplingPeriod", "(JJ)V", binding.Proc2(r.setSamplingPeriod))
	c.Bind("setStackDepth", "(I)V", setter(func(depth int32) { r.stackDepth.Store(min(max(depth, 1), 2048)) }))
	c.Bind("exclude", "("+aThread+")V", setter(func(t handle) { r.excluded.Store(idOf(t.Get()), nil) }))
	c.Bind("include", "("+aThread+")V", setter(func(t handle) { r.excluded.Delete(idOf(t.Get())) }))
	c.Bind("isExcluded", "("+aThread+")Z", binding.Func1(func(_ *env, t handle) (bool, error) { return r.isExcluded(t.Get()), nil }))
	c.Bind("registerStackFilter", "(["+aString+"["+aString+")J", binding.Func2(r.addFilter))
}

// spacing is the time between so many events in a period. A negative number is no limit.
func spacing(events, milliseconds int64) int64 {
	switch {
	case events < 0:
		return 0
	case events == 0:
		return math.MaxInt64
	default:
		return milliseconds * int64(time.Millisecond) / events
	}
}

func (r *Recorder) addFilter(_ *env, classes, methods handle) (id int64, _ error) {
	var filters []frameFilter
	for i := range classes.Get().Refs() {
		filters = append(filters, frameFilter{strings.ReplaceAll(classes.Get().Element(i).Text(), ".", "/"), methods.Get().Element(i).Text()})
	}
	r.locked(func() { id, r.filters = int64(len(r.filters)), append(r.filters, filters) })
	return id, nil
}

func (r *Recorder) bindEvents(c binding.Binder) {
	c.Bind("getEventWriter", "()"+aWriter, binding.Func0(r.eventWriter))
	c.Bind("newEventWriter", "()"+aWriter, binding.Func0(r.newEventWriter))
	c.Bind("flush", "("+aWriter+"II)V", binding.Proc3(r.makeRoom))
	c.Bind("commit", "(J)J", binding.Func1(r.commit))
	c.Bind("emitEvent", "(JJJ)Z", binding.Func3(r.emitPeriodic))
	key := func(find func() jfr.Key) (key int64, _ error) {
		if r.IsCreated() {
			r.locked(func() { key = int64(find()) })
		}
		return key, nil
	}
	c.Bind("getClassId", "("+aClass+")J", binding.Func1(func(_ *env, class handle) (int64, error) {
		return key(func() jfr.Key { return r.classKey(class.Mirrored()) })
	}))
	c.Bind("getThreadId", "("+aThread+")J", binding.Func1(func(_ *env, t handle) (int64, error) {
		return key(func() jfr.Key { return r.threadKey(t.Get()) })
	}))
	c.Bind("getStackTraceId", "(IJ)J", binding.Func2(func(e *env, skip int32, filter int64) (int64, error) {
		return key(func() jfr.Key {
			if filter < 0 || filter >= int64(len(r.filters)) {
				return r.stackKey(e.Thread, int(skip), nil)
			}
			return r.stackKey(e.Thread, int(skip), r.filters[filter])
		})
	}))
	c.Bind("addStringConstant", "(J"+aString+")Z", binding.Func2(func(_ *env, id int64, s handle) (bool, error) {
		r.locked(func() { r.pending.AddString(r.types[jfr.StringType], jfr.Key(id), s.Text()) })
		return true, nil
	}))
}

func (r *Recorder) bindClasses(c binding.Binder) {
	c.Bind("getAllEventClasses", "()Ljava/util/List;", binding.Func0(r.allEventClasses))
	c.Bind("getUnloadedEventClassCount", "()J", getter(func(*env) int64 { return r.classes.unloaded.Load() }))
	c.Bind("getConfiguration", "("+aClass+")Ljava/lang/Object;", binding.Func1(r.configuration))
	c.Bind("setConfiguration", "("+aClass+"Ljdk/jfr/internal/event/EventConfiguration;)Z", binding.Func2(setConfiguration))
	c.Bind("retransformClasses", "(["+aClass+")V", binding.Proc1(r.instrument))
	c.Bind("getAllowedToDoEventRetransforms", "()Z", getter(func(*env) bool { return true }))
	c.Bind("isInstrumented", "("+aClass+")Z", binding.Func1(func(_ *env, class handle) (bool, error) {
		_, found := r.classes.instrumented.Load(class.Mirrored().Serial)
		return found, nil
	}))
	c.Bind("isExcluded", "("+aClass+")Z", binding.Func1(func(_ *env, class handle) (bool, error) { return configurationOf(class.Mirrored()) == nil, nil }))
	c.Bind("getTypeId", "("+aClass+")J", binding.Func1(func(_ *env, class handle) (int64, error) { return typeID(class.Mirrored()), nil }))
	c.Bind("getTypeId", "("+aString+")J", binding.Func1(func(e *env, name handle) (int64, error) {
		if err := r.readTypes(e); err != nil || r.types[name.Text()] == nil {
			return -1, err
		}
		return int64(r.types[name.Text()].ID), nil
	}))
}

func bindMachine(c binding.Binder) {
	const warning = 4
	c.Bind("counterTime", "()J", getter(func(e *env) int64 { return int64(time.Since(e.Settings.Start)) + 1 }))
	c.Bind("nanosNow", "()J", getter(func(e *env) int64 { return sinceEpoch(e.Settings, ticks(e.Settings, time.Now())) }))
	c.Bind("getTicksFrequency", "()J", getter(func(*env) int64 { return int64(time.Second) }))
	c.Bind("getTimeConversionFactor", "()D", getter(func(*env) float64 { return 1 }))
	c.Bind("getPid", "()"+aString, binding.Func0(func(e *env) (object.Object, error) { return e.NewString(fmt.Sprint(processes.Self())) }))
	c.Bind("isProduct", "()Z", getter(func(*env) bool { return true }))
	c.Bind("isContainerized", "()Z", binding.Func0(func(e *env) (bool, error) {
		var usable, total int64
		e.Blocking(func() {
			usable = e.Host.Machine.UsableMemory()
			total, _ = e.Host.Machine.TotalMemory()
		})
		return e.Settings.Contained && usable < total, nil
	}))
	c.Bind("hostTotalMemory", "()J", getter(func(e *env) int64 {
		memory, _ := e.Host.Machine.TotalMemory()
		return memory
	}))
	c.Bind("hostTotalSwapMemory", "()J", getter(func(e *env) int64 {
		_, swap := e.Host.Machine.TotalMemory()
		return swap
	}))
	c.Bind("subscribeLogLevel", "(Ljdk/jfr/internal/LogTag;I)V", binding.Proc2(func(_ *env, tag handle, _ int32) error {
		object.SetField[int32](tag.Get(), known.LogTagLevel, warning)
		return nil
	}))
	c.Bind("log", "(II"+aString+")V", binding.Proc3(func(e *env, _, _ int32, message handle) error { return log(e, message.Text()) }))
	c.Bind("logEvent", "(I["+aString+"Z)V", binding.Proc3(func(e *env, _ int32, lines handle, _ bool) (err error) {
		for i := 0; err == nil && i < int(lines.Get().Length()); i++ {
			err = log(e, lines.Get().Element(i).Text())
		}
		return err
	}))
	c.Bind("abort", "("+aString+")V", binding.Proc1(func(_ *env, message handle) error { return throw.New(throw.Internal, "%s", message.Text()) }))
	c.Bind("uncaughtException", "("+aThread+"Ljava/lang/Throwable;)V", binding.Proc2(func(e *env, _, exception handle) error {
		_, err := e.Call(exception, "printStackTrace", "()V")
		return err
	}))
}

func log(e *env, message string) error {
	e.Blocking(func() { warn(e.Services, "%s", message) })
	return nil
}

// bindAbsent takes the settings of what Bromo does not have: buffers of fixed sizes, dumps on a crash, and the events
// for old objects, for processor time and for traced methods.
func bindAbsent(c binding.Binder) {
	for _, name := range []string{"setGlobalBufferCount", "setGlobalBufferSize", "setThreadBufferSize", "setCPUPeriod", "unregisterStackFilter"} {
		c.Bind(name, "(J)V", setter(func(int64) {}))
	}
	for _, name := range []string{"setForceInstrumentation", "setCompressedIntegers"} {
		c.Bind(name, "(Z)V", setter(func(bool) {}))
	}
	for _, name := range []string{"setRepositoryLocation", "setDumpPath"} {
		c.Bind(name, "("+aString+")V", setter(func(handle) {}))
	}
	c.Bind("getDumpPath", "()"+aString, binding.Func0(func(e *env) (object.Object, error) { return e.NewString("") }))
	c.Bind("setCPURate", "(D)V", setter(func(float64) {}))
	c.Bind("setCutoff", "(JJ)Z", binding.Func2(func(*env, int64, int64) (bool, error) { return false, nil }))
	c.Bind("setMiscellaneous", "(JJ)V", binding.Proc2(func(*env, int64, int64) error { return nil }))
	c.Bind("emitOldObjectSamples", "(JZZ)V", binding.Proc3(func(*env, int64, bool, bool) error { return nil }))
	c.Bind("drainStaleMethodTracerIds", "()[J", binding.Func0(func(*env) (object.Object, error) { return object.Object{}, nil }))
	c.Bind("setMethodTraceFilters", "(["+aString+"["+aString+"["+aString+"[I)[J", binding.Func4(func(e *env, classes, _, _, _ handle) (object.Object, error) {
		if classes.Get().Length() > 0 {
			return object.Object{}, log(e, "Bromo does not trace or time methods")
		}
		return object.Object{}, nil
	}))
}

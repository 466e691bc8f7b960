package ffi

// C's libraries, threads and signals belong to the process, so this is the state that VMs share (rule R1).

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/bromovm/bromo/internal/cpu/cabi"
	"github.com/bromovm/bromo/internal/cpu/masm"
	"github.com/bromovm/bromo/internal/exec/stubs"
	"github.com/bromovm/bromo/internal/os/clib"
	"github.com/bromovm/bromo/internal/os/signals"
	"github.com/bromovm/bromo/internal/os/vmem"
)

// The numbers of the doors. Those of a JNIEnv come first, in the order of its table.
const (
	doorDestroyJavaVM = envFunctionCount + iota
	doorAttach
	doorDetach
	doorGetEnv
	doorAttachAsDaemon
	doorGetCreatedJavaVMs
	doorCreateJavaVM
	doorGetDefaultArguments
	doorThreadEnds
	doorCrash
	firstUpcall
)

// codeSize has room for a million upcall stubs at once.
const codeSize = 17 << 20

// libc holds the addresses of the C library's functions.
type libc struct {
	libraryCalls
	lastError                                 uintptr // on Windows
	malloc, free, memcpy, errnoLocation, exit uintptr
	keyCreate, getSpecific, setSpecific       uintptr
}

type processState struct {
	once    sync.Once
	failure error

	c libc
	// plainCall is a downcall stub that passes Call.Words.
	plainCall uintptr
	resume    uintptr // see emitResume
	// selfKey leads from a thread to its systemThread. So does endKey, which has a destructor, if C has attached it.
	selfKey, endKey uint32
	goroutineKey    uint32
	thunk           uint32 // its offset in code
	doors           [firstUpcall]uintptr
	functions       [envFunctionCount]function
	envTable        [envFunctionCount]uintptr
	vmTable         [8]uintptr
	crashHandlers   signals.FaultHandlers
	upcalls         atomic.Pointer[[]*upcallSlot]

	mu             sync.Mutex // guards what follows
	code           vmem.Mapping
	writer         vmem.Code
	codeUsed       uint32
	freeUpcalls    []*upcallSlot
	upcallsByEntry map[uintptr]*upcallSlot
	threads        map[*systemThread]bool
	vms            []*javaVM
	// owners tells which VM has each JNI library, by its handle, and files holds the libraries that lie on no disk.
	owners map[Library]*javaVM
	files  []clib.MemoryFile
}

var process processState

func (p *processState) start(c *clib.Runtime) error {
	p.once.Do(func() { p.failure = p.build(c) })
	return p.failure
}

func (p *processState) build(c *clib.Runtime) (err error) {
	for name, address := range p.c.byName() {
		if *address = c.Symbol(name); *address == 0 {
			return fmt.Errorf("the C library has no function %s", name)
		}
	}
	if p.code, err = vmem.Reserve(codeSize, 1<<20); err != nil {
		return err
	}
	if p.writer, err = p.code.MapCode(); err != nil {
		return err
	}
	p.threads, p.owners, p.upcallsByEntry = map[*systemThread]bool{}, map[Library]*javaVM{}, map[uintptr]*upcallSlot{}
	p.plainCall, p.resume = p.emit(plainCall().Emit), p.emit(emitResume)
	if err := p.createKey(&p.selfKey, 0); err != nil {
		return err
	}
	threads := cabi.Threads{Key: p.selfKey, GetSpecific: p.c.getSpecific}
	p.thunk = p.codeUsed
	p.emit((&cabi.Thunk{Threads: threads, CrossCall: wayIntoGo(c), Serve: serve}).Emit)
	for number := range p.doors {
		p.doors[number] = p.emitDoor(number)
	}
	p.buildTables()
	return errors.Join(p.createKey(&p.endKey, p.doors[doorThreadEnds]), p.settle(c, threads))
}

func plainCall() *cabi.Downcall {
	var d cabi.Downcall
	var next cabi.Assigner
	for i := range int32(len(cabi.Call{}.Words)) {
		d.Arguments = append(d.Arguments, cabi.Move{From: cabi.Source{Form: cabi.Word, At: i}, To: next.Next(false)})
	}
	return &d
}

// emit adds code, and returns its address. The caller has p.mu, or is building p.
func (p *processState) emit(write func(*masm.Assembler)) uintptr {
	a := masm.New(p.codeUsed, stubs.BlockLayout())
	a.CalledByC = true
	write(a)
	a.Align(cabi.DoorSize)
	address := uintptr(p.code.Start) + uintptr(p.codeUsed)
	code := a.Finish()
	if err := p.writer.Write(uint64(p.codeUsed), code); err != nil {
		panic(err) // where C can be called, it is a copy
	}
	p.codeUsed += uint32(len(code))
	return address
}

func (p *processState) emitDoor(number int) uintptr {
	return p.emit(func(a *masm.Assembler) { cabi.EmitDoor(a, number, a.LabelAt(p.thunk)) })
}

func (p *processState) buildTables() {
	const reserved = 3
	copy(p.vmTable[reserved:], p.doors[doorDestroyJavaVM:])
	p.functions = envFunctions()
	for number, f := range p.functions {
		switch door := p.doors[number]; {
		case f.quick != nil && cabi.HasLeaves:
			p.envTable[number] = p.emit(func(a *masm.Assembler) { emitQuick(a, f.quick, door) })
		case f.run != nil:
			p.envTable[number] = door
		}
	}
}

// callC calls a function that does not call back. An argument that points into Go's memory must not be on the stack.
func callC(function uintptr, arguments ...uintptr) uintptr {
	c := cabi.Call{Function: function}
	copy(c.Words[:], arguments)
	cabi.Invoke(process.plainCall, &c)
	return uintptr(c.Integer)
}

// serve is where every door leads.
func serve(f *cabi.Frame) {
	s := at[systemThread](f.Thread)
	var sp uintptr
	if s != nil {
		sp, s.call.SP = s.call.SP, 0
	}
	switch door := f.Door; {
	case door < envFunctionCount:
		at[env](f.Integers[0]).serve(f)
	case door >= firstUpcall:
		(*process.upcalls.Load())[door-firstUpcall].serve(f)
	case door == doorThreadEnds:
		at[systemThread](f.Integers[0]).end()
	case door == doorCrash:
		s.reportCrash(int(f.Integers[0]), uintptr(f.Integers[1]), uintptr(f.Integers[2]))
	default:
		f.Return(uint64(serveJavaVM(f)))
	}
	if s != nil {
		s.call.SP = sp
	}
}

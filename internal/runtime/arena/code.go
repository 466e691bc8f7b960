package arena

import (
	"errors"
	"slices"

	"github.com/bromovm/bromo/internal/cpu/masm"
)

// ErrCodeFull reports that the code cache has no room.
var ErrCodeFull = errors.New("the code cache is full")

const codeAlignment = 32

// largestCodeCache keeps the stubs, which come first, within reach of every call.
const largestCodeCache = min(YoungStart-CodeStart, masm.CallReach)

// codeRun is a stretch of the code cache that was freed.
type codeRun struct{ start, end Code }

func alignCode(size int) Code { return Code(size+codeAlignment-1) &^ (codeAlignment - 1) }

// NextCode is where the next ReserveCode will be. Only start-up, which is alone and frees nothing, may rely on it.
func (a *Arena) NextCode() Code { return a.chunks.codeTop }

// LimitCode caps the size of the code cache.
func (a *Arena) LimitCode(size uint64) { a.codeEnd = Code(CodeStart + min(size, largestCodeCache)) }

// ReserveCode finds room for machine code.
func (a *Arena) ReserveCode(size int) (Code, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, need := a.chunks.codeTop, alignCode(size)
	switch i := slices.IndexFunc(a.freeCode, func(r codeRun) bool { return r.end-r.start >= need }); {
	case i >= 0:
		at = a.freeCode[i].start
		a.freeCode[i].start += need
		if a.freeCode[i].start == a.freeCode[i].end {
			a.freeCode = slices.Delete(a.freeCode, i, i+1)
		}
	case at+need > a.codeEnd:
		return 0, ErrCodeFull
	default:
		a.chunks.codeTop += need
	}
	return at, nil
}

// WriteCode fills room that ReserveCode found. The code must not change once it has been published (rule R4).
func (a *Arena) WriteCode(at Code, code []byte) error {
	return a.code.Write(uint64(at-CodeStart), code)
}

// FreeCode gives back code that no thread can run any more.
func (a *Arena) FreeCode(at Code, size int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at < a.frozenEnd {
		return
	}
	run := codeRun{at, at + alignCode(size)}
	from, _ := slices.BinarySearchFunc(a.freeCode, at, func(r codeRun, at Code) int { return int(r.start) - int(at) })
	to := from
	if from > 0 && a.freeCode[from-1].end == run.start {
		from--
		run.start = a.freeCode[from].start
	}
	if to < len(a.freeCode) && a.freeCode[to].start == run.end {
		run.end = a.freeCode[to].end
		to++
	}
	a.freeCode = slices.Replace(a.freeCode, from, to, run)
}

// CodeUsed is the size of the code in the cache.
func (a *Arena) CodeUsed() uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	used := a.chunks.codeTop - CodeStart
	for _, run := range a.freeCode {
		used -= run.end - run.start
	}
	return uint64(used)
}

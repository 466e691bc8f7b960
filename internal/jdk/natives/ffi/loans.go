package ffi

// Under -Xcheck:jni, each pointer to the elements of an array or a string must come back to the function that matches
// the one that lent it, with the word after a copy untouched.

import (
	"strings"

	"github.com/bromovm/bromo/internal/cpu/cabi"
)

const guardWord = 0xabababababababab

type loan struct {
	lender string
	count  int     // an array's own elements may be lent many times
	guard  *uint64 // of a copy of an array
}

// lends reports whether a function is one of the getters that have a Release to match, or one of those.
func lends(name string) bool {
	return strings.HasSuffix(name, "Elements") || strings.HasSuffix(name, "Chars") || strings.HasSuffix(name, "Critical")
}

func (x *env) lend(function *function, f *cabi.Frame, pointer uint64) {
	b := x.bridge
	b.mu.Lock()
	defer b.mu.Unlock()
	l := loan{lender: function.name, count: b.loans[pointer].count + 1}
	if function.kind != 0 {
		l.guard = at[uint64](pointer + uint64(len(x.object(f.Integers[1]).Bytes())))
		*l.guard = guardWord
	}
	b.loans[pointer] = l
}

func (x *env) takeBack(function *function, f *cabi.Frame) {
	b, name, pointer := x.bridge, function.name, f.Integers[2]
	lender, ofString := "Get"+strings.TrimPrefix(name, "Release"), function.parameters == "s"
	b.mu.Lock()
	l, found := b.loans[pointer]
	if function.kind == 0 || int32(f.Integers[3]) != commitMode {
		if l.count--; l.count > 0 {
			b.loans[pointer] = l
		} else {
			delete(b.loans, pointer)
		}
	}
	b.mu.Unlock()
	switch {
	case !found && ofString:
		x.require(pointer == 0, name+": release chars failed bounds check")
	case !found || l.guard != nil && *l.guard != guardWord:
		fatal(x, name+": release array failed bounds check")
	case l.lender == lender:
	case ofString || l.guard != nil:
		fatal(x, name+" called on something not allocated by "+lender)
	default:
		fatal(x, name+" called on something allocated by "+l.lender)
	}
}

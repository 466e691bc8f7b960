package arena

import "errors"

// ErrCodeFull reports that the code cache has no room.
var ErrCodeFull = errors.New("the code cache is full")

const codeAlignment = 64

// NextCode is where the next AppendCode will put its code. Only start-up, which is alone, may rely on it.
func (a *Arena) NextCode() Code { return a.chunks.codeTop }

// AppendCode publishes machine code. It is written through a second mapping, and never changed (rule R4).
func (a *Arena) AppendCode(code []byte) (Code, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at := a.chunks.codeTop
	if len(code) > int(YoungStart-at) {
		return 0, ErrCodeFull
	}
	copy(a.writableCode.Bytes()[at-CodeStart:], code)
	a.chunks.codeTop += Code(len(code)+codeAlignment-1) &^ (codeAlignment - 1)
	return at, nil
}

// CodeUsed is the size of all published code.
func (a *Arena) CodeUsed() uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return uint64(a.chunks.codeTop - CodeStart)
}

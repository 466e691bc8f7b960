package arena

// MakeCodeAnonymous detaches the code cache from its files, because Linux perf consults a symbol map only for memory
// that has none. No thread may run or compile meanwhile.
func (a *Arena) MakeCodeAnonymous() error {
	return a.code.MakeAnonymous(uint64(a.NextCode() - CodeStart))
}

package vmem

// flushCode makes what was stored in some bytes, through any view, visible to the fetching of instructions there.
func flushCode(m Mapping) { flush(uintptr(m.Start), uintptr(m.Start)+uintptr(m.Size)) }

func flush(start, end uintptr)

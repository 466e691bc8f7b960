package binding

// To bind every native takes a tenth of a start, and most programs call none for sockets, drawing or recordings. So those
// are in areas, each of which is bound when it is first needed.

import (
	"slices"
	"sync"
)

// area is a group of natives, with the tables that they keep.
type area struct {
	functions []Function
	names     []Name // a method is looked up once, so a search costs less than to build a map for each VM
	others    []Name // of the natives that only some other JDK than 25 has
	kept      []keeper
}

// place is how a method remembers its native: the number of the area, and one more than the index in that.
type place uint32

const areaShift = 16

// Defer has register bind an area when it is first needed. It gets a Registry that is good only for Bind and Keep.
func (r *Registry) Defer(register func(*Registry)) {
	r.deferred = append(r.deferred, sync.OnceValue(func() *area {
		var own Registry
		if register(&own); own.observed != nil || own.noted != nil {
			panic("binding: a deferred area observes a class, which may have been loaded by now")
		}
		return &own.first
	}))
}

// area binds the one of that number, if need be.
func (r *Registry) area(number int) *area {
	if number == 0 {
		return &r.first
	}
	return r.deferred[number-1]()
}

// areas binds and yields one after another.
func (r *Registry) areas(yield func(number int, _ *area) bool) {
	for number := 0; number <= len(r.deferred) && yield(number, r.area(number)); number++ {
	}
}

// find gives zero for a native that has no binding.
func (r *Registry) find(name Name) place {
	for number, a := range r.areas {
		if i := slices.Index(a.names, name); i >= 0 {
			return place(number<<areaShift | (i + 1))
		}
	}
	return 0
}

func (r *Registry) at(p place) *Function {
	return &r.area(int(p >> areaShift)).functions[p&(1<<areaShift-1)-1]
}

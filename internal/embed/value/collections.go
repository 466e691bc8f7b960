package value

// A slice or a map becomes a new collection that Java may change. Nothing says what its elements should be, so each is
// what it would be as an Object, but for a slice, which is a List again unless it holds bytes.

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/bromovm/bromo/internal/embed/overload"
	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/runtime/object"
)

const (
	collection, iterator, stream = "java/util/Collection", "java/util/Iterator", "java/util/stream/Stream"
	arrayList, linkedSet         = "java/util/ArrayList", "java/util/LinkedHashSet"
	mapClass, linkedMap          = "java/util/Map", "java/util/LinkedHashMap"
	aCollection                  = "(L" + collection + ";)V"
)

// collectionClasses give the class to make for each that a parameter may have.
var collectionClasses = map[string]string{
	"java/lang/Iterable": arrayList, collection: arrayList, "java/util/SequencedCollection": arrayList, "java/util/List": arrayList, arrayList: arrayList,
	"java/util/Set": linkedSet, "java/util/SequencedSet": linkedSet, "java/util/HashSet": linkedSet, linkedSet: linkedSet,
	"java/util/SortedSet": "java/util/TreeSet", "java/util/NavigableSet": "java/util/TreeSet", "java/util/TreeSet": "java/util/TreeSet",
	"java/util/Queue": "java/util/LinkedList", "java/util/Deque": "java/util/LinkedList", "java/util/LinkedList": "java/util/LinkedList",
	"java/util/Vector": "java/util/Vector", iterator: arrayList, stream: arrayList,
}

// mapClasses are like collectionClasses, for the maps that are no supertypes of a LinkedHashMap.
var mapClasses = map[string]string{
	"java/util/SortedMap": "java/util/TreeMap", "java/util/NavigableMap": "java/util/TreeMap", "java/util/TreeMap": "java/util/TreeMap",
	"java/util/Properties": "java/util/Properties", "java/util/Hashtable": "java/util/Hashtable", "java/util/Dictionary": "java/util/Hashtable",
	"java/util/concurrent/ConcurrentMap": "java/util/concurrent/ConcurrentHashMap",
}

func isCollection(c *object.Class) bool { return collectionClasses[c.Name()] != "" }

// fitsElements prefers a list, which keeps all that a slice says.
func fitsElements(asList overload.Fit) fits {
	return func(c *object.Class) overload.Fit {
		if collectionClasses[c.Name()] == arrayList && c.Name() != iterator && c.Name() != stream {
			return asList
		}
		return overload.Far.If(isCollection(c))
	}
}

// listAs turns a new ArrayList into a class that isCollection.
func listAs(j *script, list object.Value, to *object.Class) (object.Handle, error) {
	switch class := collectionClasses[to.Name()]; {
	case to.Name() == iterator:
		list = j.get(list, "iterator", iterator)
	case to.Name() == stream:
		list = j.get(list, "stream", stream)
	case class != arrayList:
		list = j.new(class, aCollection, list)
	}
	return list.Handle, j.err
}

// arrayAs returns an array as a collection, if that is wanted, and else as it is.
func (s *Space) arrayAs(t *Thread, array object.Handle, to *object.Class) (object.Handle, error) {
	if to.IsArray() || !isCollection(to) {
		return array, nil
	}
	j := &script{t: t}
	list := j.new(arrayList, "(I)V", object.Int(array.Get().Length()))
	for i := 0; j.err == nil && i < int(array.Get().Length()); i++ {
		handles := t.Handles()
		v, kind := Element(t, array, i)
		if kind != classfile.Reference {
			v, j.err = t.Calls.Invoke(t.Thread, s.boxes.of(kind).valueOf, v)
		}
		j.add(list, v)
		j.release(handles)
	}
	return listAs(j, list, to)
}

func (j *script) add(list, element object.Value) { j.call(list, "add", "("+anObject+")Z", element) }

func (s *Space) elementToJava(j *script, element reflect.Value, depth int) (v object.Value) {
	a, to := ArgumentOf(element.Interface()), j.t.Globals.Classes.Object.Get()
	if j.err == nil && (a.form == sliceForm || a.form == primitivesForm && a.kind != classfile.Byte) {
		to, j.err = j.t.Class(arrayList)
	}
	if j.err == nil {
		v, j.err = s.toJava(j.t, &a, to, depth+1)
	}
	return v
}

func (s *Space) elementsToJava(t *Thread, slice reflect.Value, to *object.Class, depth int) (object.Handle, error) {
	j := &script{t: t}
	list := j.new(arrayList, "()V")
	for i := 0; j.err == nil && i < slice.Len(); i++ {
		handles := t.Handles()
		j.add(list, s.elementToJava(j, slice.Index(i), depth))
		j.release(handles)
	}
	return listAs(j, list, to)
}

// sequenceToJava runs an iter.Seq to its end, or until the call is cancelled.
func (s *Space) sequenceToJava(t *Thread, sequence reflect.Value, to *object.Class, depth int) (object.Handle, error) {
	if !isCollection(to) {
		return object.Handle{}, nil
	}
	var elements []any
	cancelled := t.Cancelled()
	t.RunGo(func() {
		for element := range sequence.Seq() {
			select {
			case <-cancelled:
				return
			default:
				elements = append(elements, element.Interface())
			}
		}
	})
	if t.FailsCallback() {
		return object.Handle{}, t.CancelCause()
	}
	return s.elementsToJava(t, reflect.ValueOf(elements), to, depth)
}

// isSet reports whether a Go map has only keys.
func isSet(goType reflect.Type) bool { return goType.Elem() == reflect.TypeFor[struct{}]() }

func describeMap(t *Thread, goType reflect.Type) (of overload.Argument, err error) {
	if isSet(goType) {
		of.Class, err = t.Class(linkedSet)
		of.Fits = fitsElements(overload.Far)
		return of, err
	}
	of.Class, err = t.Class(linkedMap)
	of.Fits = func(c *object.Class) overload.Fit {
		// An empty map of functions implements an interface with its defaults.
		return min(overload.Near.If(mapClasses[c.Name()] != ""), overload.Far.If(goType == reflect.TypeFor[map[string]any]() && c.IsInterface()))
	}
	return of, err
}

// sortedKeys gives a map an order that is the same in every run.
func sortedKeys(m reflect.Value) []reflect.Value {
	keys := m.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		switch {
		case a.Kind() == reflect.String:
			return cmp.Compare(a.String(), b.String())
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		case a.CanFloat():
			return cmp.Compare(a.Float(), b.Float())
		case a.Kind() == reflect.Interface && a.Elem().Kind() == reflect.String && b.Elem().Kind() == reflect.String:
			return cmp.Compare(a.Elem().String(), b.Elem().String())
		default:
			return 0
		}
	})
	return keys
}

func (s *Space) mapToJava(t *Thread, m reflect.Value, to *object.Class, depth int) (object.Handle, error) {
	j, keys := &script{t: t}, sortedKeys(m)
	if isSet(m.Type()) {
		elements := reflect.Append(reflect.Zero(reflect.SliceOf(m.Type().Key())), keys...)
		if !isCollection(to) {
			if to, j.err = t.Class(linkedSet); j.err != nil {
				return object.Handle{}, j.err
			}
		}
		return s.elementsToJava(t, elements, to, depth)
	}
	made := j.new(cmp.Or(mapClasses[to.Name()], linkedMap), "()V")
	if methods, ok := m.Interface().(map[string]any); ok && j.err == nil && to.IsInterface() && !made.Handle.Get().IsInstanceOf(to) {
		return s.Peers.Make(t, to, methods)
	}
	for _, key := range keys {
		handles, content := t.Handles(), m.MapIndex(key)
		if !content.IsValid() {
			return object.Handle{}, Mismatch("a map has a key that is not equal to itself")
		}
		j.call(made, "put", "("+anObject+anObject+")"+anObject, s.elementToJava(j, key, depth), s.elementToJava(j, content, depth))
		j.release(handles)
	}
	return made.Handle, j.err
}

// Iterator returns one over the elements of an Iterable, a Stream, an Enumeration or an Optional, or over the entries of a
// Map. For any other object it returns null.
func Iterator(t *Thread, o object.Handle) (object.Handle, error) {
	j, v := &script{t: t}, o.Value()
	switch class := o.Class(); {
	case isA(t, class, "java/lang/Iterable"), isA(t, class, "java/util/stream/BaseStream"):
		v = j.get(v, "iterator", iterator)
	case isA(t, class, iterator):
	case isA(t, class, "java/util/Enumeration"):
		v = j.get(v, "asIterator", iterator)
	case isA(t, class, mapClass):
		v = j.get(j.get(v, "entrySet", "java/util/Set"), "iterator", iterator)
	case optionalKind(class) == classfile.Reference:
		v = j.get(j.get(v, "stream", stream), "iterator", iterator)
	default:
		v = object.Value{}
	}
	return v.Handle, j.err
}

// IteratorOrError is Iterator that takes an array too, and fails for any other object.
func (s *Space) IteratorOrError(t *Thread, o object.Handle) (object.Handle, error) {
	if o.Class().IsArray() {
		to, err := t.Class(iterator)
		if err != nil {
			return object.Handle{}, err
		}
		return s.arrayAs(t, o, to)
	}
	elements, err := Iterator(t, o)
	if err == nil && elements.IsNull() {
		err = Mismatchf("cannot range over %s", o.Class().SourceName())
	}
	return elements, err
}

// Next returns an iterator's next element, if it has one.
func Next(t *Thread, iterator object.Handle) (element object.Value, ok bool, err error) {
	j := &script{t: t}
	if ok = j.call(iterator.Value(), "hasNext", "()Z").Bool(); ok {
		element = j.call(iterator.Value(), "next", "()"+anObject)
	}
	return element, ok && j.err == nil, j.err
}

// CloseStream closes an object if it is a Stream, which may hold a file.
func CloseStream(t *Thread, o object.Handle) error {
	if !isA(t, o.Class(), "java/util/stream/BaseStream") {
		return nil
	}
	_, err := t.Call(o, "close", "()V")
	return err
}

// each visits the elements that Iterator gives, and reports false if it gives none.
func each(t *Thread, o object.Handle, visit func(object.Value) error) (bool, error) {
	elements, err := Iterator(t, o)
	for more := !elements.IsNull(); more && err == nil; {
		handles := t.Handles()
		var element object.Value
		if element, more, err = Next(t, elements); more {
			err = cmp.Or(visit(element), t.CancelCause())
		}
		if err == nil {
			t.ReleaseHandles(handles)
		}
	}
	return !elements.IsNull(), cmp.Or(err, CloseStream(t, o))
}

func (s *Space) decodeSlice(t *Thread, o object.Handle, into reflect.Value, depth int) (bool, error) {
	if isA(t, o.Class(), collection) { // which copies itself quickly, and under its own lock
		array, err := t.Call(o, "toArray", "()["+anObject)
		if err != nil || array.Handle.IsNull() {
			return false, err
		}
		o = array.Handle
	}
	if o.Class().IsArray() {
		return true, s.decodeArray(t, o, into, depth)
	}
	into.Set(reflect.MakeSlice(into.Type(), 0, 0))
	return each(t, o, func(element object.Value) error {
		into.Grow(1)
		into.SetLen(into.Len() + 1)
		return s.decode(t, element, classfile.Reference, into.Index(into.Len()-1), depth+1)
	})
}

func (s *Space) decodeMap(t *Thread, v object.Value, into reflect.Value, depth int) (bool, error) {
	goType := into.Type()
	hasEntries := isA(t, v.Handle.Class(), mapClass)
	if hasEntries == isSet(goType) {
		return false, nil
	}
	into.Set(reflect.MakeMap(goType))
	return each(t, v.Handle, func(element object.Value) error {
		key, content := reflect.New(goType.Key()).Elem(), reflect.New(goType.Elem()).Elem()
		j := &script{t: t}
		if hasEntries {
			entry := element
			element = j.call(entry, "getKey", "()"+anObject)
			if v := j.call(entry, "getValue", "()"+anObject); j.err == nil {
				j.err = s.decode(t, v, classfile.Reference, content, depth+1)
			}
		}
		if j.err == nil {
			j.err = s.decode(t, element, classfile.Reference, key, depth+1)
		}
		if j.err == nil && hasEntries && into.MapIndex(key).IsValid() {
			return Mismatchf("two keys of the map are both %#v as Go's %v", key, goType.Key())
		}
		into.SetMapIndex(key, content)
		return j.err
	})
}

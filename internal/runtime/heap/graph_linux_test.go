package heap_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/format/classfile"
	"github.com/bromovm/bromo/internal/format/classgen"
	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// node models an object: what it refers to, and what must not change when it moves.
type node struct {
	hash  int32
	size  uint64
	edges map[object.Offset]*node
}

// graph keeps a heap and its model in step. Its roots are a handle each, and a static field.
type graph struct {
	*coretest.Core
	pair    *object.Class
	handles []object.Handle
	roots   []*node
}

func newGraph(t *rapid.T) *graph {
	g := &graph{Core: coretest.New(t, heap.Config{Max: 16 << 20, Workers: 3, Stress: rapid.SampledFrom([]uint64{0, 0, 7}).Draw(t, "stress")})}
	file := coretest.File("Pair", classgen.Object).Field(0, "a:Ljava/lang/Object;").Field(0, "n:J").Field(0, "b:Ljava/lang/Object;").
		Field(classfile.Static, "root:Ljava/lang/Object;")
	g.pair = g.NewLoader(g.Loaders.Boot(), file).Class("Pair")
	g.add(g.pair.Mirror())
	g.ReleaseHandles(0) // the mirror's handle comes next, and keeps the class loaded
	g.handles[0] = g.Handle(g.pair.Mirror().Get())
	return g
}

func (g *graph) add(h object.Handle) {
	g.handles = append(g.handles, h)
	g.roots = append(g.roots, &node{g.IdentityHash(h.Get()), h.Get().Size(), map[object.Offset]*node{}})
}

func (g *graph) anyRoot(t *rapid.T) int { return rapid.IntRange(0, len(g.roots)-1).Draw(t, "root") }

func (g *graph) allocate(t *rapid.T) {
	// The lengths reach a buffer, eden without a buffer, and the old space.
	switch length := rapid.SampledFrom([]int32{0, 0, 0, 1, 300, 5000, 220_000}).Draw(t, "length"); {
	case length == 0 || g.Heap().Total().Used > 8<<20:
		g.add(g.Hold(g.NewInstance(g.pair)))
	default:
		g.add(g.Hold(g.NewArray(g.Class("[Ljava/lang/Object;"), length)))
	}
}

func (g *graph) store(t *rapid.T) {
	from, to := g.anyRoot(t), g.anyRoot(t)
	var at object.Offset
	switch o := g.handles[from].Get(); o.Class().Shape {
	case object.MirrorShape:
		at = g.pair.FieldOffset("Pair", "root")
	case object.ObjectArray:
		at = object.ElementsOffset + object.RefSize*object.Offset(rapid.Int32Range(0, o.Length()-1).Draw(t, "index"))
	default:
		at = rapid.SampledFrom(g.pair.RefOffsets.Get()).Draw(t, "field")
	}
	g.handles[from].Get().SetObject(at, g.handles[to].Get())
	g.roots[from].edges[at] = g.roots[to]
}

// drop forgets the latest root, so that only the graph can keep its object alive.
func (g *graph) drop(*rapid.T) {
	if n := len(g.roots) - 1; n > 0 {
		g.roots, g.handles = g.roots[:n], g.handles[:n]
		g.keepOnlyRoots()
	}
}

func (g *graph) keepOnlyRoots() {
	objects := make([]object.Object, len(g.handles))
	for i, h := range g.handles {
		objects[i] = h.Get()
	}
	g.ReleaseHandles(0)
	for i, o := range objects {
		g.handles[i] = g.Handle(o)
	}
}

// compare walks both graphs, and returns how many bytes are reachable.
func (g *graph) compare(t *rapid.T) (size uint64) {
	seen := map[*node]object.Object{}
	var walk func(*node, object.Object)
	walk = func(n *node, o object.Object) {
		if before, ok := seen[n]; ok {
			if before != o {
				t.Fatal("an object was copied twice")
			}
			return
		}
		seen[n] = o
		if o.IsNull() || g.IdentityHash(o) != n.hash || o.Size() != n.size {
			t.Fatalf("the object at %#x is not the one that was stored", o.Ref().Offset())
		}
		size += n.size
		for at, next := range n.edges {
			walk(next, o.Object(at))
		}
	}
	for i, root := range g.roots {
		walk(root, g.handles[i].Get())
	}
	return size
}

func TestGraphsSurviveCollections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := newGraph(t)
		g.Class("[Ljava/lang/Object;")
		g.Collect()
		others := g.Heap().Total().Used - g.compare(t)
		t.Repeat(map[string]func(*rapid.T){
			"allocate": g.allocate, "store": g.store, "drop": g.drop,
			"hang": func(t *rapid.T) {
				g.allocate(t)
				g.store(t)
				g.store(t)
				g.drop(t)
			},
			"scavenge": func(*rapid.T) { g.Scavenge() },
			"collect": func(t *rapid.T) {
				g.Collect()
				if used, want := g.Heap().Total().Used, others+g.compare(t); used != want {
					t.Fatalf("%d bytes survived a full collection, but %d are reachable", used, want)
				}
			},
			"": func(t *rapid.T) { g.compare(t) },
		})
	})
}

package heap_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/bromovm/bromo/internal/runtime/heap"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/testkit/coretest"
)

// Every node of a dense graph has many holders, old and young, so that workers race to copy or to mark it.
func TestWorkersShareAGraph(t *testing.T) {
	for _, processors := range []int{1, 4} {
		t.Run(fmt.Sprint(processors), func(t *testing.T) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(processors))
			shareAGraph(t)
		})
	}
}

func shareAGraph(t *testing.T) {
	const nodes, nodesPerReference, rounds = 40_000, 101, 12
	c := coretest.New(t, heap.Config{Max: 256 << 20, Stress: 30_011, Workers: 4})
	arrays, random := c.Class("[Ljava/lang/Object;"), rand.New(rand.NewPCG(1, 2))
	all := c.Hold(c.NewArray(arrays, nodes))
	c.Collect()
	hashes := make([]int32, nodes)
	target := func(node, slot int) int { return (node*31 + slot*slot*7919) % 500 * (1 + slot%2*79) }
	for round := range rounds {
		for i := round % 2; i < nodes; i += min(round+1, 2) {
			node, err := c.NewArray(arrays, []int32{2, 3, 8, 2 + int32(i%100/99*700)}[random.IntN(4)])
			c.Check(err)
			all.Get().SetElement(i, node)
			hashes[i] = c.IdentityHash(node)
		}
		eachEdge := func(visit func(node object.Object, slot int, to object.Object)) {
			for i := range nodes {
				node := all.Get().Element(i)
				if c.IdentityHash(node) != hashes[i] {
					t.Fatalf("round %d: node %d is another object", round, i)
				}
				for slot := range int(node.Length()) - 1 {
					visit(node, slot, all.Get().Element(target(i, slot)))
				}
			}
		}
		eachEdge(object.Object.SetElement)
		// A weak reference hangs from the last slot of some nodes, where any scavenger may find it.
		height := c.Handles()
		for i := 0; i < nodes; i += nodesPerReference {
			reference := newReferences(c, "Weak")[0].Get()
			node := all.Get().Element(i)
			node.SetElement(int(node.Length())-1, reference)
			c.ReleaseHandles(height)
		}

		if round%3 == 2 {
			c.Collect()
		} else {
			c.Scavenge()
		}
		eachEdge(func(node object.Object, slot int, to object.Object) {
			if node.Element(slot) != to {
				t.Fatalf("round %d: an object was copied twice", round)
			}
		})
		var weak []object.Handle
		for i := 0; i < nodes; i += nodesPerReference {
			node := all.Get().Element(i)
			weak = append(weak, c.Handle(node.Element(int(node.Length())-1)))
		}
		for _, state := range states(c, weak) {
			if state != "+pending" {
				t.Fatalf("round %d: a weak reference is %q", round, state)
			}
		}
		c.ReleaseHandles(height)
	}
}

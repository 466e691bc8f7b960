package arena_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/bromovm/bromo/internal/runtime/arena"
)

func newArena(t rapid.TB) *arena.Arena {
	a, err := arena.New(0)
	if err != nil {
		t.Fatal(err)
	}
	t.(interface{ Cleanup(func()) }).Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

// Each record is filled with its space's number, so an overlap or a careless reuse shows as a wrong byte.
func TestSpacesNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newArena(t)
		var spaces [4]arena.Space
		var records [4][][]byte
		anySpace := rapid.IntRange(0, len(spaces)-1)
		t.Repeat(map[string]func(*rapid.T){
			"allocate": func(t *rapid.T) {
				i := anySpace.Draw(t, "space")
				record := arena.MakeSlice[byte](a, &spaces[i], rapid.IntRange(1, 200_000).Draw(t, "size"))
				if arena.PtrTo(&record[0])%8 != 0 || bytes.Count(record, []byte{0}) != len(record) {
					t.Fatal("a new record is not aligned and zeroed")
				}
				copy(record, bytes.Repeat([]byte{byte(i + 1)}, len(record)))
				records[i] = append(records[i], record)
			},
			"free": func(t *rapid.T) {
				i := anySpace.Draw(t, "space")
				a.Free(spaces[i])
				spaces[i], records[i] = arena.Space{}, nil
			},
			"": func(t *rapid.T) {
				for i := range records {
					for _, record := range records[i] {
						if bytes.Count(record, []byte{byte(i + 1)}) != len(record) {
							t.Fatalf("a record of space %d was overwritten", i)
						}
					}
				}
			},
		})
		for _, s := range spaces {
			a.Free(s)
		}
		if used := a.MetadataUsed(); used != 0 {
			t.Fatalf("%d bytes are in use after every space was freed", used)
		}
	})
}

func TestRunningOutOfMetadata(t *testing.T) {
	a := newArena(t)
	var space arena.Space
	func() {
		defer func() {
			if err, _ := recover().(error); !errors.Is(err, arena.ErrFull) {
				t.Errorf("panic value %v, want ErrFull", err)
			}
		}()
		for {
			if end := uintptr(a.Allocate(&space, 60<<20)) - uintptr(a.Start) + 60<<20; end > arena.CardsStart {
				t.Fatalf("a record ends at %#x, among the cards", end)
			}
		}
	}()
	if *arena.Make[int](a, &space) != 0 {
		t.Error("a small record after the failure is not zeroed")
	}
}

func TestRecordsFollowTheirOwnOffsets(t *testing.T) {
	type node struct {
		next    arena.Ptr[node]
		name    arena.Text
		numbers arena.Span[int32]
	}
	for _, a := range []*arena.Arena{newArena(t), newArena(t)} {
		var space arena.Space
		first, second := arena.Make[node](a, &space), arena.Make[node](a, &space)
		if first.next.Get() != nil || first.name.String() != "" || len(first.numbers.Get()) != 0 {
			t.Error("a zero record is not empty")
		}
		first.next.Set(second)
		second.name, second.numbers = a.CopyText(&space, "second"), arena.SpanOf(arena.Copy(a, &space, []int32{3, 4}))
		if got := first.next.Load(); got != second || got.name.String() != "second" || got.numbers.Get()[1] != 4 || arena.BaseOf(got) != a.Base() {
			t.Errorf("following the offsets gave %+v", got)
		}
	}
}

func TestTableIsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := newArena(t)
		var space arena.Space
		table, model := arena.Make[arena.Table[uint32]](a, &space), map[string]uint32{}
		for i, key := range rapid.SliceOfN(rapid.StringMatching(`[a-d\x00é]{0,4}`), 0, 400).Draw(t, "keys") {
			if got := table.Get(key); got != model[key] {
				t.Fatalf("Get(%q) = %d, want %d", key, got, model[key])
			}
			model[key] = uint32(i + 1)
			table.Put(a, &space, key, model[key])
		}
		if got := maps.Collect(table.All()); !maps.Equal(got, model) {
			t.Fatalf("the table holds %v, want %v", got, model)
		}
	})
}

func TestCodeCache(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const limit = 4096
		a := newArena(t)
		a.LimitCode(limit)
		live := map[arena.Code][]byte{}
		free := func(at arena.Code) {
			a.FreeCode(at, len(live[at]))
			delete(live, at)
		}
		t.Repeat(map[string]func(*rapid.T){
			"publish": func(t *rapid.T) {
				code := bytes.Repeat([]byte{rapid.Byte().Draw(t, "fill")}, rapid.IntRange(1, limit/4).Draw(t, "size"))
				at, err := a.ReserveCode(len(code))
				if errors.Is(err, arena.ErrCodeFull) {
					return
				}
				if err != nil || live[at] != nil || int(at)+len(code) > arena.CodeStart+limit {
					t.Fatalf("code at %#x: %v", at, err)
				}
				if err := a.WriteCode(at, code); err != nil {
					t.Fatal(err)
				}
				live[at] = code
			},
			"free": func(t *rapid.T) {
				if len(live) > 0 {
					free(rapid.SampledFrom(slices.Sorted(maps.Keys(live))).Draw(t, "code"))
				}
			},
			"": func(t *rapid.T) {
				for at, code := range live {
					if !bytes.Equal(a.Base().Bytes(uint64(at), uint64(len(code))), code) {
						t.Fatalf("the code at %#x is not what was written", at)
					}
				}
			},
		})
		for at := range live {
			free(at)
		}
		if used := a.CodeUsed(); used != 0 {
			t.Fatalf("%d bytes are in use after all code was freed", used)
		}
		if at, err := a.ReserveCode(int(a.NextCode() - arena.CodeStart)); at != arena.CodeStart {
			t.Fatalf("the freed runs did not merge: %#x, %v", at, err)
		}
	})
}

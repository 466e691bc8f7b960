package survey

import (
	"slices"
	"testing"
)

func TestReadingAddsToEarlierFindings(t *testing.T) {
	var plan Plan
	branch, call := Place{Root, 3}, Place{Root.Inlining(7, 64), 3}
	yes, table, no := plan.Counter(branch, 10), plan.Table(call), plan.Counter(branch, 20)
	if plan.Counter(branch, 10) != yes || plan.Words != 2+TableWords {
		t.Fatalf("the plan has %d words", plan.Words)
	}
	words := make([]uint32, plan.Words)
	words[yes], words[table], words[table+1], words[table+TableWords-1] = 5, 4096, 2, 9
	first := plan.Read(words, nil)
	words[no] = 30
	both := plan.Read(words, first)
	for _, c := range []struct{ got, want Tally }{
		{first[branch], Tally{{10, 5}}},
		{first[call], Tally{{Others, 9}, {4096, 2}}},
		{both[branch], Tally{{20, 30}, {10, 10}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

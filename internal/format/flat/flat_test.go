package flat

import (
	"math"
	"net/netip"
	"reflect"
	"testing"
)

type sample struct {
	Flag     bool
	Signed   int16
	Unsigned uint64
	Real     float32
	Text     string
	Bytes    []byte
	Array    [2]int
	Own      netip.Addr
	Children []*sample
	Table    map[netip.Addr]sample
	hidden   int
}

func TestRoundTrip(t *testing.T) {
	loopback := netip.IPv6Loopback()
	want := sample{Flag: true, Signed: math.MinInt16, Unsigned: math.MaxUint64, Real: -1.5, Text: "é", Bytes: []byte{0, 255}, Array: [2]int{-1, 1},
		Own: loopback, Children: []*sample{nil, {}, {Table: map[netip.Addr]sample{}}}, Table: map[netip.Addr]sample{{}: {Text: "a"}, loopback: {Own: loopback}}}
	given := want
	given.hidden = 1
	data, err := Encode(&given)
	if err != nil {
		t.Fatal(err)
	}
	var got sample
	if err := Decode(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
	for n := range data {
		if Decode(data[:n], new(sample)) == nil {
			t.Errorf("the first %d of %d bytes decode", n, len(data))
		}
	}
	if Decode(append(data, 0), new(sample)) == nil {
		t.Error("a byte too many decodes")
	}
}

func TestInterfaceIsRefused(t *testing.T) {
	if _, err := Encode(&struct{ Any any }{}); err == nil {
		t.Error("it was encoded")
	}
}

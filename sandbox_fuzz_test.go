//go:build (linux || darwin) && (amd64 || arm64)

package bromo_test

import (
	"context"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// FuzzNativesArguments has sandboxed code call the JDK with odd arguments. A call may throw, run long or pass a quota. It
// must not make a native panic, damage the heap or reach the folder that was not granted.
func FuzzNativesArguments(f *testing.F) {
	const areas, scriptSize, patience = 6, 400, 3 * time.Second
	for area := range byte(areas) {
		f.Add(area, []byte("seed"))
	}
	config := bromo.Config{
		JavaHome:  javatest.Home(f),
		ClassPath: []string{javatest.Compile(f, "testdata/OddArguments.java")[0].ClassPath},
		Options:   []string{"-XX:+VerifyHeap"},
		Sandbox:   &bromo.Sandbox{},
	}
	var vm *bromo.VM // serves until a script spoils it
	discard := func(t testing.TB) {
		if vm != nil {
			check(t, vm.Close())
			vm = nil
		}
	}
	f.Cleanup(func() { discard(f) })
	f.Fuzz(func(t *testing.T, area byte, seed []byte) {
		script, random := []byte{area}, rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(seed)), uint64(area)))
		for range scriptSize {
			script = append(script, byte(random.Uint32()))
		}
		var err error
		if vm == nil {
			vm, err = bromo.New(context.Background(), config)
			check(t, err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		returned, err := vm.CallStatic(ctx, "OddArguments", "run", script, secretFolder(t))
		t.Log("calls that returned:", returned, err)
		if _, isQuota := errors.AsType[*bromo.QuotaError](err); isQuota || ctx.Err() != nil {
			discard(t)
		} else if err != nil {
			t.Fatalf("%+v", err)
		}
	})
}

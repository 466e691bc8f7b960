package tests

import (
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const wildSource = `
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Wild {
    interface Access { void at(long address); }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe u = (Unsafe) field.get(null);
        long good = u.allocateMemory(256);
        Access[] accesses = {a -> u.putLong(a, 1), a -> u.putByte(a, u.getByte(a)), a -> u.getAndAddInt(null, a, 1),
            a -> u.compareAndSwapLong(null, a, 0, 1), a -> u.setMemory(a, 200, (byte) 1), a -> u.copyMemory(good, a, 200)};
        int errors = 0;
        for (int calls : new int[] {1, 20_000}) {
            for (Access access : accesses) {
                for (int i = 0; i < calls; i++) access.at(good);
                for (long bad : new long[] {0, 40L << 30, 1L << 62}) {
                    try {
                        access.at(bad);
                        Thread.sleep(1);
                    } catch (InternalError e) {
                        errors++;
                    }
                }
            }
        }
        System.out.println(errors + " errors");
    }
}`

// HotSpot crashes here, so it cannot be the oracle.
func TestWildAddressesThrow(t *testing.T) {
	classes := javatest.CompileText(t, "Wild", wildSource).ClassPath
	for _, mode := range []string{"-Xint", "-Xbatch"} {
		got := javatest.Command{Args: bromo(t, mode, "--sun-misc-unsafe-memory-access=allow", "-cp", classes, "Wild")}.Run(t)
		if got.Status != 0 || strings.TrimSpace(got.Stdout) != "36 errors" {
			t.Errorf("%s: got %+v", mode, got)
		}
	}
}

const starvedSource = `
public class Starved {
    static Object[] hoard;

    public static void main(String[] args) throws Exception {
        var killer = new ProcessBuilder("sh", "-c", "read a; read b; kill -TERM $PPID").start().getOutputStream();
        killer.write('\n');
        killer.flush();
        Thread.sleep(1);
        for (int size = 1 << 16; size > 0; size /= 16) {
            try {
                while (true) (hoard = java.util.Arrays.copyOf(new Object[] {hoard}, size)).hashCode();
            } catch (OutOfMemoryError e) {}
        }
        killer.write('\n');
        killer.flush();
        while (true) Thread.sleep(1000);
    }
}`

func TestTerminationEndsAVMWithAFullHeap(t *testing.T) {
	const terminated = 128 + 15
	got := javatest.Command{Args: bromo(t, "-Xmx16m", "-cp", javatest.CompileText(t, "Starved", starvedSource).ClassPath, "Starved")}.Run(t)
	if got.Status != terminated {
		t.Errorf("got %+v", got)
	}
}

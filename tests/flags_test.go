package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// Each flag is given the value that it has by default.
func TestEveryFlagOfHotSpotIsAccepted(t *testing.T) {
	table := javatest.Command{Args: []string{javatest.Tool(t, "java"), "-XX:+PrintFlagsFinal", "-version"}}.Run(t).Stdout
	var flags []string
	for _, row := range regexp.MustCompile(`(?m)^ *(\w+) (\w+) += (\S+) +\{`).FindAllStringSubmatch(table, -1) {
		switch name, value := row[2], row[3]; {
		case name == "PrintFlagsFinal":
		case row[1] == "bool":
			flags = append(flags, "-XX:"+map[string]string{"true": "+", "false": "-"}[value]+name)
		default:
			flags = append(flags, "-XX:"+name+"="+value)
		}
	}
	got := javatest.Command{Args: bromo(t, append(flags, "--version")...)}.Run(t)
	if len(flags) < 400 || got.Status != 0 || !strings.Contains(got.Stdout, "Bromo") {
		t.Errorf("with %d flags: %+v", len(flags), got)
	}
}

const flaggedSource = `
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.net.*;
import java.util.function.Supplier;

public class Flagged {
    static int depth(int n) { return n == 0 ? new Throwable().getStackTrace().length : depth(n - 1); }

    static void exhaust(int length) {
        try {
            System.out.println(new long[length].length);
        } catch (OutOfMemoryError e) {
            System.out.println("survived");
        }
    }

    static Object collected(Reference<?> reference) {
        System.gc();
        return reference.get() == null;
    }

    static Reference<?> ownClass() throws Exception {
        URL[] path = {Flagged.class.getProtectionDomain().getCodeSource().getLocation()};
        return new WeakReference<>(new URLClassLoader(path, null).loadClass("Flagged"));
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "depth" -> System.out.println("depth " + ((Supplier<Integer>) () -> depth(2000)).get());
            case "heap" -> System.out.println((Runtime.getRuntime().maxMemory() >> 20) + " MiB");
            case "exhaust" -> exhaust(1 << 24);
            case "huge" -> exhaust(Integer.MAX_VALUE);
            case "soft" -> System.out.println("cleared " + collected(new SoftReference<>(new Object())));
            case "unload" -> System.out.println("unloaded " + collected(ownClass()));
            case "box" -> System.out.println("shared " + (Integer.valueOf(999) == Integer.valueOf(999)));
            case "verbose" -> {
                ManagementFactory.getMemoryMXBean().setVerbose(true);
                System.gc();
            }
            case "bean" -> {
                var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
                var ratio = bean.getVMOption("NewRatio");
                System.out.println(ratio.getValue() + " " + ratio.getOrigin() + " " + bean.getDiagnosticOptions().isEmpty());
                bean.setVMOption("HeapDumpOnOutOfMemoryError", "true");
                exhaust(1 << 24);
            }
            case "sleep" -> Thread.sleep(Long.MAX_VALUE);
        }
    }
}`

func TestFlagsTakeEffect(t *testing.T) {
	classes := javatest.CompileText(t, "Flagged", flaggedSource).ClassPath
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"Flagged depth", "depth 1024", 0},
		{"-XX:MaxJavaStackTraceDepth=7 Flagged depth", "depth 7", 0},
		{"-XX:MaxJavaStackTraceDepth=0 Flagged depth", "depth 2003", 0},
		{"-XX:MaxJavaStackTraceDepth=0 -XX:+ShowHiddenFrames Flagged depth", "depth 2004", 0},
		{"-XX:-StackTraceInThrowable Flagged depth", "depth 0", 0},
		{"-XX:MaxRAM=128m Flagged heap", "^64 MiB", 0},
		{"-XX:MaxRAM=128m -XX:MinRAMPercentage=75 Flagged heap", "^96 MiB", 0},
		{"-XX:MaxRAM=1g Flagged heap", "^256 MiB", 0},
		{"-XX:ErgoHeapSizeLimit=40m Flagged heap", "^40 MiB", 0},
		{"-Xmx64m -Xss2m -XX:+PrintFlagsFinal Flagged heap", `(?s) MaxHeapSize += 67108864 .*command line.* ThreadStackSize += 2048 `, 0},
		{"-Xmx64m -XX:+PrintCommandLineFlags Flagged heap", "-XX:MaxHeapSize=67108864 -XX:.PrintCommandLineFlags", 0},
		{"-Xmx16m -XX:OnOutOfMemoryError=echo\ta;expr\t%p\t/\t%p Flagged exhaust", `(?s)\na\n.*\n1\nsurvived`, 0},
		{"-XX:+ExitOnOutOfMemoryError Flagged huge", "Terminating due to .*VM limit\n$", 3},
		{"-Xmx16m -XX:+CrashOnOutOfMemoryError -XX:OnError=cat\ths_err* Flagged exhaust", `(?s)^Aborting.*at Flagged.exhaust`, 134},
		{"-Xmx16m -XX:NewRatio=3 -XX:HeapDumpGzipLevel=1 Flagged bean", `(?s)^3 VM_CREATION false\n.*hprof.gz.*file created`, 0},
		{"-XX:+HeapDumpAfterFullGC Flagged soft", "file created", 0},
		{"Flagged soft", "^cleared false", 0},
		{"-XX:SoftRefLRUPolicyMSPerMB=0 Flagged soft", "cleared true", 0},
		{"Flagged unload", "unloaded true", 0},
		{"-Xnoclassgc Flagged unload", "unloaded false", 0},
		{"-XX:AutoBoxCacheMax=1000 Flagged box", "shared true", 0},
		{"Flagged verbose", "Pause Full", 0},
		{"-XX:SelfDestructTimer=0.001 Flagged sleep", "self-destructed", 255},
	} {
		t.Run(c.line, func(t *testing.T) {
			got := javatest.Command{Args: bromo(t, strings.Split(c.line, " ")...), Env: []string{"CLASSPATH=" + classes}}.Run(t)
			if got.Status != c.status || !regexp.MustCompile(c.want).MatchString(got.Stdout) {
				t.Errorf("got %+v, want status %d and %q", got, c.status, c.want)
			}
		})
	}
}

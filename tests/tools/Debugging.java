// javac: -g
import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Starts the VM that its arguments name, and debugs it as an IDE does. */
public class Debugging {
    public static class Target {
        static volatile boolean done;
        static int watched;
        static final Object LOADED = new IllegalArgumentException();
        static final Object LOCK = new Object();

        static long hot(long sum, int i) {
            return sum * 31 + i;
        }

        static String greeting() {
            return "old text";
        }

        static int twice(int n) {
            watched++;
            return n * 2;
        }

        static void mark() {}

        static void warm() {
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum = hot(sum, greeting().length());
        }

        public static void main(String[] args) throws Exception {
            warm();
            System.out.println("ready");
            double share = 0.5;
            String name = "before";
            for (long sum = 0; !done; ) sum = hot(sum, 7);
            System.out.println(name + " " + share + " " + greeting());
            synchronized (LOCK) {
                System.out.println(twice(4) + " " + twice(5) + " " + watched);
            }
            try {
                Integer.parseInt(name);
            } catch (NumberFormatException e) {
                System.out.println("caught");
            }
            Thread.ofVirtual().name("light").start(() -> {
                int[] kept = {1, 2, 3};
                Thread.yield();
                mark();
                System.out.println(kept[1]);
            }).join();
        }
    }

    static VirtualMachine vm;
    static ClassType target;
    static ThreadReference thread;

    /** Lets the target run until the request has its event. */
    static <E extends Event> E until(EventRequest request) throws Exception {
        request.enable();
        vm.resume();
        @SuppressWarnings("unchecked") E event = (E) vm.eventQueue().remove().eventIterator().next();
        vm.eventRequestManager().deleteEventRequest(request);
        var at = (LocatableEvent) event;
        thread = at.thread();
        String where = at.location().declaringType().equals(target) ? at.location().method().name() + ":" + at.location().codeIndex() : "the JDK";
        System.out.println(event.getClass().getSimpleName() + " in " + thread.name() + " at " + where);
        return event;
    }

    static Method method(String name) {
        return target.methodsByName(name).getFirst();
    }

    static void breakIn(String name) throws Exception {
        until(vm.eventRequestManager().createBreakpointRequest(method(name).location()));
    }

    static void step(int depth) throws Exception {
        until(vm.eventRequestManager().createStepRequest(thread, StepRequest.STEP_LINE, depth));
    }

    static Value local(int frame, String name) throws Exception {
        return thread.frame(frame).getValue(thread.frame(frame).visibleVariableByName(name));
    }

    static void set(int frame, String name, Value value) throws Exception {
        thread.frame(frame).setValue(thread.frame(frame).visibleVariableByName(name), value);
    }

    /** Commands that make no sense get an error, and the next debugger is let in. */
    static void mistakes(int port) throws Exception {
        try (var socket = new Socket("127.0.0.1", port)) {
            socket.getOutputStream().write("JDWP-Handshake".getBytes());
            socket.getInputStream().readNBytes(14);
            for (int command : new int[] {0x6301, 0x0163, 0x0901, 0x0b01}) {
                socket.getOutputStream().write(ByteBuffer.allocate(19).putInt(19).putInt(1).put((byte) 0).putShort((short) command).putLong(987654321).array());
                System.out.println("error " + ByteBuffer.wrap(socket.getInputStream().readNBytes(11)).getShort(9));
            }
        }
    }

    static void compiledCode() throws Exception {
        breakIn("hot");
        System.out.println(local(0, "i") + " " + local(1, "name") + " " + local(1, "share"));
        set(1, "name", vm.mirrorOf("after"));
        set(1, "share", vm.mirrorOf(1.25));
        target.setValue(target.fieldByName("done"), vm.mirrorOf(true));
        System.out.println(target.invokeMethod(thread, method("hot"), List.of(vm.mirrorOf(2L), vm.mirrorOf(3)), 0));
        String code = new String(Debugging.class.getResourceAsStream("Debugging$Target.class").readAllBytes(), StandardCharsets.ISO_8859_1);
        vm.redefineClasses(Map.of(target, code.replace("old text", "new text").getBytes(StandardCharsets.ISO_8859_1)));
    }

    static void frames() throws Exception {
        var requests = vm.eventRequestManager();
        ModificationWatchpointEvent write = until(requests.createModificationWatchpointRequest(target.fieldByName("watched")));
        System.out.println(write.valueCurrent() + " to " + write.valueToBe() + ", holds " + thread.ownedMonitors().equals(List.of(target.getValue(target.fieldByName("LOCK")))));
        step(StepRequest.STEP_OVER);
        thread.popFrames(thread.frame(0));
        step(StepRequest.STEP_INTO);
        var exit = requests.createMethodExitRequest();
        exit.addClassFilter(target);
        System.out.println(Debugging.<MethodExitEvent>until(exit).returnValue());
        breakIn("twice");
        thread.forceEarlyReturn(vm.mirrorOf(-1));
        ExceptionEvent thrown = until(requests.createExceptionRequest(vm.classesByName("java.lang.IllegalArgumentException").getFirst(), true, true));
        System.out.println(thrown.exception().type().name() + " is caught in " + thrown.catchLocation().method().name());
    }

    public static void main(String[] args) throws Exception {
        var process = new ProcessBuilder(args).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try {
            var out = process.inputReader();
            mistakes(Integer.parseInt(out.readLine().replaceAll(".* ", "")));
            var lines = new TreeSet<>(List.of(out.readLine(), out.readLine())); // that it listens again, and "ready"
            var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream().filter(c -> c.name().endsWith("SocketAttach")).findAny().get();
            var arguments = connector.defaultArguments();
            arguments.get("hostname").setValue("127.0.0.1");
            arguments.get("port").setValue(lines.first().replaceAll(".* ", ""));
            vm = connector.attach(arguments);
            vm.suspend();
            target = (ClassType) vm.classesByName("Debugging$Target").getFirst();
            compiledCode();
            frames();
            breakIn("mark");
            ((ArrayReference) local(1, "kept")).setValue(1, vm.mirrorOf(22));
            System.out.println(thread.isVirtual());
            step(StepRequest.STEP_OUT);
            vm.resume();
            System.out.println(vm.eventQueue().remove().eventIterator().next() instanceof VMDeathEvent);
            out.lines().forEach(System.out::println);
            System.out.println(process.waitFor());
        } finally {
            process.destroyForcibly();
        }
    }
}

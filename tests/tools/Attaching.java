// javac: --add-exports jdk.attach/sun.tools.attach=ALL-UNNAMED --add-exports jdk.internal.jvmstat/sun.jvmstat.monitor=ALL-UNNAMED
import com.sun.tools.attach.*;
import java.lang.instrument.Instrumentation;
import java.lang.management.*;
import java.nio.file.*;
import java.util.*;
import javax.management.*;
import javax.management.remote.*;

/** Starts the VM that its arguments name, and looks into it as jcmd and JConsole do. */
public class Attaching {
    public static class Target {
        record Ticket(int number) {}

        static final List<Ticket> TICKETS = java.util.stream.IntStream.range(0, 77).mapToObj(Ticket::new).toList();

        public static void main(String[] args) throws Exception {
            System.out.println("ready");
            System.in.read();
        }
    }

    public static void agentmain(String options, Instrumentation agent) {
        if (options.equals("fail")) throw new IllegalStateException();
        System.setProperty("agent", options + " " + agent.isRetransformClassesSupported());
    }

    static void load(VirtualMachine vm, String jar, String options) throws Exception {
        try {
            vm.loadAgent(jar, options);
            System.out.println(vm.getSystemProperties().getProperty("agent"));
        } catch (AgentLoadException | AgentInitializationException e) {
            System.out.println(e);
        }
    }

    static void throughJMX(VirtualMachine vm) throws Exception {
        var settings = new Properties();
        for (String setting : List.of("port=0", "host=127.0.0.1", "ssl=false", "authenticate=false")) settings.load(new java.io.StringReader("com.sun.management.jmxremote." + setting));
        vm.startManagementAgent(settings);
        String status = new String(((sun.tools.attach.HotSpotVirtualMachine) vm).executeJCmd("ManagementAgent.status").readAllBytes());
        String url = status.lines().filter(line -> line.contains("service:jmx")).findAny().get().replaceAll(".*(service:jmx)", "$1");
        try (var client = JMXConnectorFactory.connect(new JMXServiceURL(url.trim()))) {
            var server = client.getMBeanServerConnection();
            System.out.println(server.getAttribute(new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME), "Pid").toString().equals(vm.id()));
            String histogram = (String) server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                    new Object[] {new String[0]}, new String[] {String[].class.getName()});
            histogram.lines().map(line -> line.trim().split(" +")).filter(row -> row.length > 3 && row[3].equals("Attaching$Target$Ticket"))
                    .forEach(row -> System.out.println(row[1] + " tickets"));
        }
    }

    static void command(VirtualMachine vm, String line, String wanted) throws Exception {
        try (var in = ((sun.tools.attach.HotSpotVirtualMachine) vm).executeJCmd(line)) {
            System.out.println(line + ": " + new String(in.readAllBytes()).contains(wanted));
        } catch (AttachOperationFailedException e) {
            System.out.println(line + ": " + e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        var target = new ProcessBuilder(args).redirectError(ProcessBuilder.Redirect.DISCARD).start();
        try {
            System.out.println(target.inputReader().readLine());
            String pid = String.valueOf(target.pid());
            Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid), socket = Path.of("/tmp/.java_pid" + pid);
            while (!Files.exists(counters) || Files.size(counters) % 4096 != 0 || Files.size(counters) == 0) Thread.sleep(10);
            var monitored = sun.jvmstat.monitor.MonitoredHost.getMonitoredHost((String) null).getMonitoredVm(new sun.jvmstat.monitor.VmIdentifier(pid));
            System.out.println(sun.jvmstat.monitor.MonitoredVmUtil.commandLine(monitored) + ", listens " + Files.exists(socket));

            var vm = VirtualMachine.attach(pid);
            System.out.println(Files.getPosixFilePermissions(socket).stream().sorted().toList());
            load(vm, "agent.jar", "a=b");
            load(vm, "agent.jar", "fail");
            load(vm, "absent.jar", "");
            command(vm, "Thread.print -l", "\"main\" #");
            command(vm, "VM.set_flag HeapDumpOnOutOfMemoryError true", "?");
            command(vm, "VM.flags", "-XX:+HeapDumpOnOutOfMemoryError");
            command(vm, "GC.heap_dump 'a b.hprof'", "Heap dump file created");
            System.out.println(Files.deleteIfExists(Path.of("a b.hprof")));
            for (String wrong : List.of("No.such", "GC.heap_dump", "VM.uptime -what")) command(vm, wrong, "");
            throughJMX(vm);
            target.getOutputStream().close();
            System.out.println("status " + target.waitFor() + ", left " + Files.exists(counters) + " " + Files.exists(socket));
        } finally {
            target.destroyForcibly();
        }
    }
}

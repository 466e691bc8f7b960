// ProcessBuilder and ProcessHandle: searching, failures to start, descendants and what is known about a process.
import module java.base;

public class Children {
    static Object run(ProcessBuilder builder) throws Exception {
        Process process = builder.redirectErrorStream(true).start();
        return List.of(process.inputReader().lines().toList(), process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        Path script = Files.writeString(Files.createDirectory(Path.of("dir")).resolve("script"), "echo \"no interpreter line: $1\"; exit 3\n");
        show("not executable", () -> run(new ProcessBuilder("dir/script")));
        script.toFile().setExecutable(true);
        show("script", () -> run(new ProcessBuilder("./script", "$(text) `stays` text;").directory(new File("dir"))));
        show("missing", () -> run(new ProcessBuilder("no-such-program")));
        show("empty name", () -> run(new ProcessBuilder("")));
        show("missing directory", () -> run(new ProcessBuilder("true").directory(new File("gone"))));
        show("the parent's PATH is searched", () -> {
            var builder = new ProcessBuilder("env");
            builder.environment().clear();
            builder.environment().put("PATH", "/nowhere");
            return run(builder);
        });
        show("empty environment", () -> Runtime.getRuntime().exec(new String[] {"env"}, new String[0]).inputReader().lines().toList());
        show("merged error stream is empty", () -> new ProcessBuilder("sh", "-c", "echo x >&2").redirectErrorStream(true).start().getErrorStream().read());
        show("discarded", () -> run(new ProcessBuilder("echo", "x").redirectOutput(ProcessBuilder.Redirect.DISCARD)));
        show("long pipeline", () -> ProcessBuilder.startPipeline(List.of(
                new ProcessBuilder("sh", "-c", "sleep 0.05; seq 100000"), new ProcessBuilder("cat"), new ProcessBuilder("wc", "-l")))
                .getLast().inputReader().readLine());

        Process shell = new ProcessBuilder("sh", "-c", "sleep 60 & echo $!; wait $!", "an argument").start();
        long sleeper = Long.parseLong(shell.inputReader().readLine());
        ProcessHandle.Info info = shell.info();
        show("info", () -> List.of(info.command(), info.commandLine(), List.of(info.arguments().get()), info.user(), info.totalCpuDuration().isPresent(),
                Duration.between(info.startInstant().get(), Instant.now()).abs().toMinutes()));
        show("descendants", () -> ProcessHandle.current().descendants().anyMatch(h -> h.pid() == sleeper));
        show("all", () -> ProcessHandle.allProcesses().anyMatch(ProcessHandle.current()::equals));
        ProcessHandle grandchild = ProcessHandle.of(sleeper).get();
        show("grandchild", () -> List.of(grandchild.parent().get().pid() == shell.pid(), grandchild.destroyForcibly(), shell.waitFor(), grandchild.onExit().get().isAlive()));
        show("gone", () -> List.of(grandchild.destroy(), grandchild.parent(), grandchild.info(), ProcessHandle.of(Integer.MAX_VALUE), ProcessHandle.of(1L << 40)));

        Path locked = Path.of("locked");
        try (var channel = FileChannel.open(locked, StandardOpenOption.CREATE, StandardOpenOption.WRITE); var lock = channel.lock()) {
            show("children inherit no lock or file", () -> run(new ProcessBuilder("sh", "-c", "ls -l /proc/$$/fd 2>/dev/null | grep -c locked")));
        }
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + Arrays.deepToString(new Object[] {outcome}));
    }
}

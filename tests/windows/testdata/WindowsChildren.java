// Children, and what Windows tells of its user.
import module java.base;

public class WindowsChildren {
    public static void main(String[] args) throws Exception {
        for (String key : List.of("os.name", "os.version", "os.arch", "user.name", "user.home", "user.language", "user.country", "java.io.tmpdir",
                "native.encoding", "stdout.encoding", "path.separator", "sun.boot.library.path")) {
            show(key, () -> System.getProperty(key));
        }
        show("zone", TimeZone.getDefault()::getID);
        show("library", () -> System.mapLibraryName("a"));
        preferences();
        show("any case", () -> System.getenv("systemroot").equals(System.getenv("SYSTEMROOT")));
        show("fine clock", () -> LongStream.range(0, 1000).map(_ -> System.nanoTime()).distinct().count() > 100);

        show("output", () -> run(cmd("echo", "a  b")));
        show("status", () -> run(cmd("exit 7")));
        show("merged", () -> run(cmd("echo oops 1>&2").redirectErrorStream(true)));
        show("folder", () -> run(cmd("cd").directory(new File(System.getenv("SystemRoot")))));
        show("no folder", () -> run(cmd("cd").directory(new File("no such"))));
        show("no program", () -> run(new ProcessBuilder("no such program")));
        ProcessBuilder given = cmd("echo %GIVEN%");
        given.environment().put("GIVEN", "value");
        show("environment", () -> run(given));
        File log = new File("log");
        for (int i = 0; i < 2; i++) run(cmd("echo line").redirectOutput(ProcessBuilder.Redirect.appendTo(log)));
        show("appended", () -> Files.readAllLines(log.toPath()));
        System.out.flush();
        show("inherited", () -> run(cmd("echo inherited").inheritIO()));
        show("pipeline", () -> ProcessBuilder.startPipeline(List.of(cmd("echo piped"), reader())).getLast().inputReader().readLine().startsWith("pipe"));

        Process fed = reader().start();
        show("waiting", () -> List.of(fed.isAlive(), fed.waitFor(30, TimeUnit.MILLISECONDS), fed.getInputStream().available()));
        show("family", () -> List.of(fed.toHandle().parent().get().equals(ProcessHandle.current()), ProcessHandle.current().children().toList().contains(fed.toHandle())));
        show("described", () -> List.of(fed.info().command().get().toLowerCase().endsWith("cmd.exe"), fed.info().user().isPresent()));
        Thread main = Thread.currentThread();
        CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(main::interrupt);
        show("interrupted", fed::waitFor);
        try (var in = fed.outputWriter()) { in.write("fed\r\n"); }
        show("fed", () -> List.of(fed.inputReader().readLine().strip(), fed.onExit().get().exitValue()));

        Process killed = reader().start();
        show("killed", () -> List.of(killed.destroyForcibly().waitFor(), killed.toHandle().isAlive(), killed.getInputStream().read()));
    }

    static void preferences() throws Exception {
        var node = java.util.prefs.Preferences.userRoot().node("bromo-test-" + ProcessHandle.current().pid());
        node.put("Key", "välue");
        node.put("gone", "");
        node.remove("gone");
        node.node("Child").flush();
        show("preferences", () -> List.of(node.get("Key", "?"), node.get("absent", "?"), List.of(node.keys()), List.of(node.childrenNames())));
        node.removeNode();
    }

    static ProcessBuilder cmd(String... words) {
        return new ProcessBuilder(Stream.concat(Stream.of("cmd", "/v:on", "/c"), Stream.of(words)).toList());
    }

    static ProcessBuilder reader() { return cmd("set /p LINE=& echo !LINE!"); }

    static List<?> run(ProcessBuilder builder) throws Exception {
        Process child = builder.start();
        return List.of(child.inputReader().lines().toList(), child.waitFor());
    }

    static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Exception e) {
            outcome = e;
        }
        System.out.println(label + ": " + outcome);
    }
}

import module java.base;

/** Defines each class file in a folder, in order, calls its method m with nulls, and prints the exception's message. */
public class Throw extends ClassLoader {
    public static void main(String[] args) throws Exception {
        for (Path file : Files.list(Path.of(args[0])).sorted().toList()) {
            byte[] bytes = Files.readAllBytes(file);
            try {
                new Throw().defineClass(null, bytes, 0, bytes.length).getMethod("m", Object.class, Object.class).invoke(null, null, null);
            } catch (InvocationTargetException e) {
                System.out.println(e.getCause().getMessage());
            }
        }
    }
}

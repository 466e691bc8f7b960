import java.io.*;
import java.lang.reflect.*;
import java.nio.file.*;
import java.util.*;

/** Makes each call of the hierarchies in a file on an instance of each of their classes, and prints a line for each. */
public class Hierarchies {
    private static class Loader extends ClassLoader {
        final Map<String, byte[]> files = new LinkedHashMap<>();

        @Override
        protected Class<?> findClass(String name) {
            return defineClass(name, files.get(name), 0, files.get(name).length);
        }
    }

    public static void main(String[] args) throws Exception {
        var in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(Path.of(args[0]))));
        var out = new PrintStream(new BufferedOutputStream(System.out));
        while (in.available() > 0) {
            long seed = in.readLong();
            var loader = new Loader();
            for (int classes = in.readInt(); classes > 0; classes--) {
                loader.files.put(in.readUTF().replace('/', '.'), in.readNBytes(in.readInt()));
            }
            var receivers = new ArrayList<Object>();
            var calls = new ArrayList<Method>();
            for (String name : loader.files.keySet()) {
                Class<?> type = Class.forName(name, true, loader);
                if (type.getDeclaredConstructors().length > 0) {
                    receivers.add(type.getConstructor().newInstance());
                }
                Arrays.stream(type.getDeclaredMethods()).filter(m -> m.getName().startsWith("call"))
                        .sorted(Comparator.comparing(Method::getName)).forEach(calls::add);
            }
            for (Method call : calls) {
                for (Object receiver : receivers) {
                    String first = outcome(call, receiver), again = outcome(call, receiver);
                    out.println(seed + " " + call.getDeclaringClass().getName() + "." + call.getName() + " " + receiver.getClass().getName()
                            + (hidesMethod(receiver.getClass()) ? ",hidden " : " ") + first + (again.equals(first) ? "" : ",then," + again));
                }
            }
        }
        out.flush();
    }

    private static boolean hidesMethod(Class<?> c) {
        return c != Object.class && (hidesMethod(c.getSuperclass())
                || Arrays.stream(c.getDeclaredMethods()).anyMatch(m -> m.getName().equals("m") && (m.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) != 0));
    }

    private static String outcome(Method call, Object receiver) throws Exception {
        try {
            return (String) call.invoke(null, receiver);
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getSimpleName();
        }
    }
}

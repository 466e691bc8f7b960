// javac: -Xlint:-removal
import java.security.AccessController;
import java.security.PrivilegedAction;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;

/** Before JDK 23, the current Subject is found on the stack. */
public class Subjects {
    static String current() {
        Subject subject = Subject.current();
        return subject == null ? "nobody" : subject.getPrincipals().toString();
    }

    public static void main(String[] args) throws Exception {
        Subject ana = new Subject();
        ana.getPrincipals().add(new X500Principal("CN=Ana"));
        System.out.println(current());
        Subject.callAs(ana, () -> {
            System.out.println(current());
            System.out.println(AccessController.doPrivileged((PrivilegedAction<String>) Subjects::current));
            Thread child = new Thread(() -> System.out.println(current()));
            child.start();
            child.join();
            return null;
        });
        int found = 0;
        for (int i = 0; i < 5000; i++) {
            found += Subject.callAs(ana, Subject::current) == ana ? 1 : 0;
        }
        System.out.println(found + " " + current());
    }
}

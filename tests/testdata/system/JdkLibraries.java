// A program may load the JDK's libraries by name, from any loader, and may probe for SCTP.
// flags: --enable-native-access=ALL-UNNAMED -Djava.net.preferIPv4Stack=true
import com.sun.nio.sctp.*;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.List;
import java.util.concurrent.Callable;

public class JdkLibraries {
    public static class Plugin implements Runnable {
        public void run() { System.loadLibrary("prefs"); }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("zip");
        URL[] path = {JdkLibraries.class.getProtectionDomain().getCodeSource().getLocation()};
        ((Runnable) new URLClassLoader(path, null).loadClass(Plugin.class.getName()).getConstructor().newInstance()).run();
        System.out.println("loaded");
        for (Callable<Closeable> open : List.<Callable<Closeable>>of(SctpChannel::open, SctpServerChannel::open, SctpMultiChannel::open)) {
            try {
                open.call().close();
            } catch (UnsupportedOperationException | IOException absent) {
                // as on a system without SCTP
            }
        }
        System.out.println("IPv6 " + NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses).anyMatch(Inet6Address.class::isInstance));
        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        for (String name : List.of("loop", "n".repeat(300))) System.out.println(new File(name).getCanonicalFile().getName());
    }
}

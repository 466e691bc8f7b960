// RMI and remote JMX over loopback, with the threads that they start in the background.
// flags: -Djava.rmi.server.hostname=127.0.0.1 --add-opens java.rmi/sun.rmi.transport=ALL-UNNAMED
import java.lang.management.ManagementFactory;
import java.net.*;
import javax.management.ObjectName;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.*;

public class RemoteCalls {
    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(thread.getName() + " " + e));
        var endpoint = new RMIJRMPServerImpl(0, null, port -> new ServerSocket(port, 5, InetAddress.getLoopbackAddress()), null);
        var server = new RMIConnectorServer(new JMXServiceURL("rmi", "127.0.0.1", 0), null, endpoint, ManagementFactory.getPlatformMBeanServer());
        server.start();
        try (var client = server.toJMXConnector(null)) {
            client.connect();
            Object version = client.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "VmVersion");
            System.out.println(Runtime.Version.parse((String) version).feature());
        }
        server.stop();

        var age = Class.forName("sun.rmi.transport.GC").getMethod("maxObjectInspectionAge");
        age.setAccessible(true);
        System.out.println((long) age.invoke(null) >= 0);
    }
}

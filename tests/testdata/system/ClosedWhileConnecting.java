import java.io.IOException;
import java.net.*;
import java.nio.channels.*;
import java.util.ArrayList;

/** A connection that waits for a full backlog is not made by closing its channel. */
public class ClosedWhileConnecting {
    public static void main(String[] args) throws Exception {
        var waiting = new ArrayList<SocketChannel>();
        try (var server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1)) {
            for (int i = 0; i < 8; i++) {
                waiting.add(SocketChannel.open());
                waiting.getLast().configureBlocking(false);
                waiting.getLast().connect(server.getLocalAddress());
            }
            Thread.sleep(100);
            var channel = SocketChannel.open();
            var client = Thread.ofPlatform().start(() -> {
                try {
                    System.out.println("connected: " + channel.connect(server.getLocalAddress()));
                } catch (IOException e) {
                    System.out.println("closed: " + (e instanceof ClosedChannelException));
                }
            });
            client.join(200);
            channel.close();
            client.join();
            for (var other : waiting) other.close();
        }
    }
}

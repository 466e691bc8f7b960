import java.util.SplittableRandom;

/** Keeps four threads busy with replacing the parts of 1 GiB of live data. It runs until its input ends. */
public class Churn {
    record Part(byte[] body, String name) {}

    public static void main(String[] args) throws Exception {
        final int threads = 4, partSize = 1024, partsOfEach = (1 << 30) / partSize / threads;
        for (int t = 0; t < threads; t++) {
            Part[] parts = new Part[partsOfEach];
            for (int i = 0; i < parts.length; i++) parts[i] = new Part(new byte[partSize - 100], "part " + i);
            Thread.ofPlatform().daemon().start(() -> {
                for (var random = new SplittableRandom(); ; ) {
                    byte[] body = new byte[partSize - 100];
                    for (int pass = 0; pass < 50; pass++) random.nextBytes(body);
                    parts[random.nextInt(parts.length)] = new Part(body, "part " + body[0]);
                }
            });
        }
        System.out.println("ready");
        System.in.readAllBytes();
    }
}

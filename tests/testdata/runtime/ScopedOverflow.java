// A stack overflow that strikes while a scope is being left must not leave its binding behind.
// flags: -Xss256k --add-opens=java.base/java.lang=ALL-UNNAMED
// jdk: 25
// stress: 20000
public class ScopedOverflow {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static int wrong;

    static void descend(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(depth + 1));
        } catch (StackOverflowError e) { // each level on the way back looks at its own binding
        }
        if (DEPTH.get() != depth) wrong++;
    }

    /** Moves the place at which the stack ends. */
    static void pad(int frames) {
        if (frames > 0) pad(frames - 1);
        else ScopedValue.where(DEPTH, 0).run(() -> descend(0));
    }

    static void overflow() { overflow(); }

    public static void main(String[] args) throws Exception {
        var remembered = Thread.class.getDeclaredField("scopedValueBindings");
        remembered.setAccessible(true);
        ScopedValue.where(DEPTH, 7).call(() -> {
            try {
                overflow();
            } catch (StackOverflowError e) {
                System.out.println("forgotten: " + (remembered.get(Thread.currentThread()) == null) + ", found again: " + DEPTH.get());
            }
            return null;
        });
        for (int frames = 0; frames < 8; frames++) pad(frames);
        System.out.println(wrong + " " + DEPTH.isBound());
    }
}

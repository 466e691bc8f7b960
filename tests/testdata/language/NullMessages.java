// The helpful message of each bytecode that can meet null, and of each source of the null.
// javac: -XDstringConcat=inline
import java.util.List;

public class NullMessages {
    NullMessages next;
    long value;
    int[][] grid = new int[2][];
    static String name;

    static NullMessages none(int i, String[] s, Object o) { return null; }

    private void own() {}

    void fail(int which, NullMessages parameter) throws Exception {
        byte[] bytes = null;
        Object[] objects = {null};
        List<String> list = null;
        Exception thrown = null;
        Integer boxed = null;
        switch (which) {
            case 0 -> value = parameter.value;
            case 1 -> next.next = this;
            case 2 -> name.substring(1, 2);
            case 3 -> list.add("");
            case 4 -> value = bytes[0];
            case 5 -> bytes[which] = 1;
            case 6 -> value = bytes.length;
            case 7 -> grid[1][0] = 1;
            case 8 -> objects[which - 8].hashCode();
            case 9 -> throw thrown;
            case 10 -> { synchronized (next) { value++; } }
            case 11 -> none(1, null, null).own();
            case 12 -> value = boxed;
            case 13 -> (which > 0 ? next : parameter).own();
            case 14 -> ((String) objects[0]).length();
            case 15 -> value = new NullMessages().next.value;
            case 16 -> value = (long) ((double[]) null)[0];
            case 17 -> throw new NullPointerException();
            default -> throw new NullPointerException("given");
        }
    }

    public static void main(String[] args) throws Exception {
        for (int which = 0; which <= 18; which++) {
            try { new NullMessages().fail(which, null); } catch (NullPointerException e) { System.out.println(which + " " + e.getMessage()); }
        }
        // The JDK's classes have no table of local variables.
        try { new String((char[]) null); } catch (NullPointerException e) { System.out.println(e.getMessage()); }
    }
}

public class First {
    static int add(int a, int b) {
        return a + b;
    }

    public static void main(String[] args) {
        int sum = add(5, 8);
        System.out.println(sum);
    }
}

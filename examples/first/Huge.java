public class Huge {
    public static void main(String[] args) {
        int[] numbers = new int[2_000_000_000];
        System.out.println(numbers.length);
    }
}

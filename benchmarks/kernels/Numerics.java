import java.util.Random;

/** Floating point: a grid, a transform, particles, a fractal and the functions of Math. */
public class Numerics {
    static class Particle { double x, y, dx, dy; }

    static long heat() {
        double[][] grid = new double[130][130], next = new double[130][130];
        grid[60][60] = 1e9;
        for (int step = 0; step < 200; step++) {
            for (int y = 1; y < grid.length - 1; y++) {
                for (int x = 1; x < grid[y].length - 1; x++) {
                    next[y][x] = (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1] + grid[y][x]) * 0.2;
                }
            }
            double[][] swap = grid;
            grid = next;
            next = swap;
        }
        return (long) grid[50][55];
    }

    static long butterflies() {
        double[] a = new Random(7).doubles(1 << 12).toArray();
        for (int pass = 0; pass < 60; pass++) {
            for (int half = 1; half < a.length; half *= 2) {
                for (int start = 0; start < a.length; start += 2 * half) {
                    for (int i = start; i < start + half; i++) {
                        double sum = a[i] + a[i + half], difference = a[i] - a[i + half];
                        a[i] = sum * 0.7071;
                        a[i + half] = difference * 0.7071;
                    }
                }
            }
        }
        return (long) (a[9] * 1e6);
    }

    static long orbits() {
        Particle[] particles = new Particle[40];
        for (int i = 0; i < particles.length; i++) {
            particles[i] = new Particle();
            particles[i].x = i % 7;
            particles[i].y = i / 7;
        }
        for (int step = 0; step < 400; step++) {
            for (Particle p : particles) {
                for (Particle q : particles) {
                    double x = q.x - p.x, y = q.y - p.y, square = x * x + y * y + 0.1, pull = 1e-4 / (square * Math.sqrt(square));
                    p.dx += x * pull;
                    p.dy += y * pull;
                }
            }
            for (Particle p : particles) {
                p.x += p.dx;
                p.y += p.dy;
            }
        }
        return (long) (particles[3].x * 1e6);
    }

    static long fractal() {
        long sum = 0;
        for (int pixel = 0; pixel < 160 * 160; pixel++) {
            double x = pixel % 160 / 53.0 - 1.5, y = pixel / 160 / 80.0 - 1;
            int n = 0;
            for (; n < 200 && x * x + y * y < 4; n++) {
                double real = x * x - y * y - 0.8;
                y = 2 * x * y + 0.156;
                x = real;
            }
            sum += n;
        }
        return sum;
    }

    static long clamp() {
        double sum = 0;
        for (int i = 0; i < 500_000; i++) {
            double x = (i * 7919 % 1000) / 250.0 - 2;
            sum += Math.max(-1.0, Math.min(1.0, x)) + Math.round(x * 3) + Math.signum(x) + Math.pow(x, 2);
        }
        return (long) sum;
    }

    /** The result is rounded, since these functions may differ in the last place from one VM to another. */
    static long functions() {
        double sum = 0;
        for (int i = 1; i < 40_000; i++) {
            double x = i / 1000.0;
            sum += Math.sin(x) * Math.exp(-x) + Math.log(x) * Math.cos(x) + Math.pow(x, 0.3);
        }
        return Math.round(sum);
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 120; round++) {
            sum = sum * 31 + heat();
            sum = sum * 31 + butterflies();
            sum = sum * 31 + orbits();
            sum = sum * 31 + fractal();
            sum = sum * 31 + clamp();
            sum = sum * 31 + functions();
        }
        System.out.println(sum);
    }
}

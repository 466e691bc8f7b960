/* The functions that Foreign.java calls. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>

double wide(int8_t a, float b, int16_t c, double d, int e, long f, long g, long h, long i, long j, int k,
            double l, double m, double n, double o, double p, double q, float r) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r;
}

double call_wide(typeof(wide) *f) { return f(-1, 2.5, -3, 4.5, -5, 6, 7, 8, 9, -10L << 33, -11, 1, 2, 3, 4, 5, 6, 7.5); }

int negate(int n) { return -n; }

float fill(int *to, int n) {
    to[0] = to[1] = errno = n;
    return 0.5;
}

int use_stack(int n) {
    volatile char room[60000];
    for (int i = 0; i < sizeof room; i += 1000) room[i] = n;
    return room[0];
}

typedef struct { long n; double d; } mixed;
typedef struct { double x, y; } floats;
typedef struct { long x, y; } ints;
typedef struct { long words[5]; } large;

mixed swap_mixed(mixed m) { return (mixed) {m.d, m.n}; }

#define THROUGH(type) type through_##type(type (*f)(type), type value) { return f(value); }
THROUGH(mixed) THROUGH(floats) THROUGH(ints) THROUGH(large)

static void *visit(void *f) {
    long sum = 0;
    for (int i = 0; i < 100; i++) sum += ((int (*)(int)) f)(i);
    return (void *) sum;
}

int from_own_thread(int (*f)(int)) {
    pthread_t thread;
    void *sum;
    pthread_create(&thread, 0, visit, f);
    pthread_join(thread, &sum);
    return (long) sum;
}

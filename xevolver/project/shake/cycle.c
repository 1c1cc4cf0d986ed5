/* Prints the best time of one small loop at each of 256 addresses, 4 bytes apart. */
#include <stdio.h>
#include <time.h>

#if defined(__x86_64__)
#define ENTER "jmp 1f\n"
#define BODY "1: add $1000, %1\n add $1000, %2\n lea 1000(%1), %3\n sub $1, %0\n jnz 1b"
#elif defined(__aarch64__)
#define ENTER "b 1f\n"
#define BODY "1: add %1, %1, 1\n add %2, %2, 1\n add %3, %1, 1\n subs %0, %0, 1\n b.ne 1b"
#endif

enum { PLACES = 256, ROUNDS = 60, TRIPS = 20000 };
static double best[PLACES];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void record(int place, double start)
{
    double took = now() - start;
    if (best[place] == 0 || took < best[place])
        best[place] = took;
}

#define AT_1(n) { \
    long trips = TRIPS, a = 0, b = 0, c = 0; \
    double start = now(); \
    __asm__ volatile(ENTER ".p2align 10\n .skip 4 + 4 * (" #n ")\n" BODY \
                     : "+r"(trips), "+r"(a), "+r"(b), "+r"(c) : : "cc"); \
    record(n, start); }
#define AT_4(n) AT_1(n) AT_1(n + 1) AT_1(n + 2) AT_1(n + 3)
#define AT_16(n) AT_4(n) AT_4(n + 4) AT_4(n + 8) AT_4(n + 12)
#define AT_64(n) AT_16(n) AT_16(n + 16) AT_16(n + 32) AT_16(n + 48)

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        AT_64(0) AT_64(64) AT_64(128) AT_64(192)
    }
    for (int place = 0; place < PLACES; place++)
        printf("%.0f\n", best[place]);
    return 0;
}

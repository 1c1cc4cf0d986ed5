// The GNU forms that real code uses.
#include <stdio.h>

struct __attribute__((packed)) tight { char c; int i; };
struct wide { char c; } __attribute__((aligned(32)));
typedef float four __attribute__((vector_size(16)));
__extension__ typedef unsigned __int128 huge;
static int renamed(void) __asm__("other_name") __attribute__((unused));
static __thread int mine;

__attribute__((noinline)) static int __attribute__((pure)) load(const int *__restrict__ p, int n __attribute__((unused)))
{
    return *p;
}

static __inline__ int renamed(void) { return 4; }

static int jump(int which)
{
    __label__ one;
    static void *targets[] = {&&one, &&two};
    goto *targets[which];
one:
    return 1;
two:
    switch (which) {
    case 1 ... 3: which++;
        __attribute__((fallthrough));
    default: break;
    }
    return which;
}

int main(void)
{
    int a = 3, zero = 0;
    typeof(a) b = ({ int t = a; /* doubled */ if (t) t *= 2; t; });
    __typeof__(int *) p = &b;
    __auto_type c = zero ?: 7;
    __complex__ double z = 2.0i;
    int nested(int x) { return x + a; }
    __asm__ __volatile__("" : "+r"(a) : : "memory");
    printf("%d %d %d %d %g\n", load(p, 0), c, nested(1), jump(0) + jump(1), __imag__ z);
    printf("%zu %zu %zu %d\n", sizeof(struct tight), __alignof__(struct wide), sizeof(four) + sizeof(huge), renamed());
    return __extension__ mine;
}

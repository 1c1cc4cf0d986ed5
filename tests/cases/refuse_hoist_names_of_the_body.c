/* The constant and the type exist only inside the loop. */
#include <stdio.h>

typedef double real;
enum { K = 2 };

int main(void)
{
    double a[3] = {1, 2, 3}, x = 0.1;
#pragma xev loop hoist
    for (int i = 0; i < 3; i++) {
        typedef float real;
        a[i] += (real)x * x;
    }
#pragma xev loop hoist
    for (int i = 0; i < 3; i++) {
        enum { K = 5 };
        a[i] += x * K + x * x;
    }
    printf("%a %a\n", a[0], a[2]);
    return 0;
}

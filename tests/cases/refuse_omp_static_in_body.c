/* refused: could run the write of calls */
#include <stdio.h>
int main(void) {
    int a[100];
    #pragma xev omp parallel
    for (int i = 0; i < 100; i++) {
        static int calls;
        calls++;
        a[i] = i;
    }
    printf("%d\n", a[99]);
}

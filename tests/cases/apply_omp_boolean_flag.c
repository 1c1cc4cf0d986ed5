#include <stdbool.h>
#include <stdio.h>
int main(void) {
    bool found = false;
    #pragma xev omp parallel
    for (int i = 0; i < 1000; i++)
        if (i * i % 17 == 13) found = true;
    printf("%d\n", found);
}

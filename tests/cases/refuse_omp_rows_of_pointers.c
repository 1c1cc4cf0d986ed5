/* refused: running iterations together */
#include <stdio.h>
int main(void) {
    int grid[9][9], *row;
    #pragma xev omp parallel
    for (int i = 0; i < 9; i++) {
        row = grid[i / 2];
        for (int j = 0; j < 9; j++) row[j] = i;
    }
    printf("%d\n", grid[1][1]);
}

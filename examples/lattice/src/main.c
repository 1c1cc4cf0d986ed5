/* Flow past a cylinder, by the lattice-Boltzmann method. Usage: lattice [NX NY STEPS] */
#include <stdio.h>
#include <stdlib.h>

#include "lattice.h"

static void report(const struct lattice *lattice)
{
    double mass = 0, momentum = 0;
    for (int i = 0; i < lattice->nx * lattice->ny; i++) {
        const double *cell = lattice->cells[i];
        for (int k = 0; k < SPEEDS; k++)
            mass += cell[k];
        momentum += cell[1] + cell[5] + cell[8] - cell[3] - cell[6] - cell[7];
    }
    printf("mass %.17g\nmomentum %.17g\n", mass, momentum);
}

int main(int argc, char **argv)
{
    int is_given = argc == 4;
    int steps = is_given ? atoi(argv[3]) : 100;
    struct lattice lattice;

    lattice_create(&lattice, is_given ? atoi(argv[1]) : 128, is_given ? atoi(argv[2]) : 64);
    for (int step = 0; step < steps; step++) {
        stream_and_collide(lattice.nx, lattice.ny, lattice.cells, lattice.next, lattice.is_solid);
        lattice_swap(&lattice);
    }
    report(&lattice);
    lattice_destroy(&lattice);
    return 0;
}

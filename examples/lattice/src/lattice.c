#include <stdio.h>
#include <stdlib.h>

#include "lattice.h"

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("lattice");
        exit(1);
    }
    return memory;
}

/* Fluid at rest, between two walls and around a cylinder. */
void lattice_create(struct lattice *lattice, int nx, int ny)
{
    lattice->nx = nx;
    lattice->ny = ny;
    lattice->cells = allocate((size_t)nx * ny, sizeof *lattice->cells);
    lattice->next = allocate((size_t)nx * ny, sizeof *lattice->next);
    lattice->is_solid = allocate((size_t)nx * ny, sizeof *lattice->is_solid);
    for (int y = 0; y < ny; y++) {
        for (int x = 0; x < nx; x++) {
            int dx = x - nx / 4, dy = y - ny / 2, radius = ny / 8;
            lattice->is_solid[y * nx + x] = y == 0 || y == ny - 1 || dx * dx + dy * dy < radius * radius;
            for (int k = 0; k < SPEEDS; k++)
                lattice->cells[y * nx + x][k] = k == 0 ? 4.0 / 9 : k < 5 ? 1.0 / 9 : 1.0 / 36;
        }
    }
}

void lattice_swap(struct lattice *lattice)
{
    double (*old)[SPEEDS] = lattice->cells;
    lattice->cells = lattice->next;
    lattice->next = old;
}

void lattice_destroy(struct lattice *lattice)
{
    free(lattice->cells);
    free(lattice->next);
    free(lattice->is_solid);
}

#ifndef LATTICE_H
#define LATTICE_H

#include <stddef.h>

#define SPEEDS 9

/* A periodic channel. Each cell has one density for each of the nine speeds. */
struct lattice {
    int nx, ny;
    double (*cells)[SPEEDS];
    double (*next)[SPEEDS];
    int *is_solid;
};

void lattice_create(struct lattice *lattice, int nx, int ny);
void lattice_destroy(struct lattice *lattice);
void lattice_swap(struct lattice *lattice);

void stream_and_collide(int nx, int ny, double (*from)[SPEEDS], double (*to)[SPEEDS], const int *is_solid);

#endif

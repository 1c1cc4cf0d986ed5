#ifndef HEAP_H
#define HEAP_H

typedef struct cell {
    long value;
    struct cell *left, *right;
    struct cell *copy; /* Where a collection has moved it. */
} cell;

/* Gives a cell's new address. */
typedef cell *(*mover)(cell *);

void heap_start(long cells);
void heap_clear(void);
long heap_collections(void);

/* If the heap is full, `scan` must pass each of the callers' pointers through the mover. */
cell *make(void scan closure (mover), long value, cell *left, cell *right);

#endif

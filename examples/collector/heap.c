/* A two-space copying collector. It has no list of roots: it asks its callers for them. */
#include <stdio.h>
#include <stdlib.h>

#include "heap.h"

static cell *space, *spare, *next;
static long size, collections;

void heap_start(long cells)
{
    size = cells;
    next = space = calloc(cells, sizeof(cell));
    spare = calloc(cells, sizeof(cell));
    if (!space || !spare)
        exit(2);
}

void heap_clear(void)
{
    next = space;
}

long heap_collections(void)
{
    return collections;
}

static cell *move(cell *old)
{
    if (old && !old->copy) {
        *next = *old;
        old->copy = next++;
        old->value = -1; /* A root that is missed will show. */
    }
    return old ? old->copy : NULL;
}

static void collect(void scan closure (mover))
{
    cell *done = next = spare;

    spare = space;
    space = done;
    scan(move);
    for (; done < next; done++) {
        done->left = move(done->left);
        done->right = move(done->right);
    }
    collections++;
    if (next == space + size) {
        puts("the heap is full");
        exit(1);
    }
}

cell *make(void scan closure (mover), long value, cell *left, cell *right)
{
    void scan_here closure (mover moved)
    {
        left = moved(left);
        right = moved(right);
        scan(moved);
    }

    if (next == space + size)
        collect(scan_here);
    *next = (cell){value, left, right, NULL};
    return next++;
}

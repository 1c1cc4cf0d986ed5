/* What the code from `mpi stencil` calls. Each rank has whole arrays, but keeps only its own block
   of rows, the first subscript, up to date. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { xev_mpi_near, xev_mpi_everyone, xev_mpi_root, xev_mpi_chunk = 1 << 30 };
static const long long xev_mpi_far = 1LL << 60;
static int xev_mpi_rank, xev_mpi_flag, xev_mpi_ranks, xev_mpi_is_alone;
static long long xev_mpi_from, xev_mpi_to, xev_mpi_rows, xev_mpi_width = 1;
static struct { long long start, trips, step, shift, scale; } xev_mpi_loop;
static struct xev_mpi_block { const void *address; size_t bytes; struct xev_mpi_block *older; } *xev_mpi_blocks;

static inline long long xev_mpi_min(long long a, long long b) { return a < b ? a : b; }
static inline long long xev_mpi_max(long long a, long long b) { return a > b ? a : b; }

static inline void xev_mpi_require(int holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "mpi stencil: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static inline void xev_mpi_release(void)
{
    if (!xev_mpi_is_alone) return;
    MPI_Bcast(&xev_mpi_is_alone, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
}

static inline void xev_mpi_start(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &xev_mpi_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &xev_mpi_ranks);
    atexit(xev_mpi_release);
}

static inline void xev_mpi_finish(void)
{
    MPI_Finalize();
    if (xev_mpi_rank != 0) exit(0);
}

/* True on rank 0, which may then end the program until it rejoins. */
static inline int xev_mpi_alone(void) { return xev_mpi_is_alone = xev_mpi_rank == 0; }

static inline void xev_mpi_rejoin(void)
{
    int is_over = xev_mpi_is_alone = 0;
    MPI_Bcast(&is_over, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (is_over) xev_mpi_finish();
}

static inline void xev_mpi_broadcast(void *x, size_t bytes, int source)
{
    size_t done;
    for (done = 0; done < bytes; done += xev_mpi_chunk)
        MPI_Bcast((char *)x + done, (int)xev_mpi_min(bytes - done, xev_mpi_chunk), MPI_BYTE, source, MPI_COMM_WORLD);
}

static inline void xev_mpi_share(void *x, size_t bytes) { xev_mpi_broadcast(x, bytes, 0); }

/* A pointer does not tell how much it points to, so that is noted where it gets its memory. */
static inline void *xev_mpi_note(void *address, size_t bytes)
{
    struct xev_mpi_block *block = malloc(sizeof *block);
    xev_mpi_require(block != NULL, "out of memory");
    block->address = address;
    block->bytes = address ? bytes : 0;
    block->older = xev_mpi_blocks;
    xev_mpi_blocks = block;
    return address;
}

static inline void *xev_mpi_malloc(size_t bytes) { return xev_mpi_note(malloc(bytes), bytes); }
static inline void *xev_mpi_calloc(size_t count, size_t each) { return xev_mpi_note(calloc(count, each), count * each); }

static inline size_t xev_mpi_bytes(const void *address)
{
    const struct xev_mpi_block *block = xev_mpi_blocks;
    while (block && block->address != address) block = block->older;
    return block ? block->bytes : 0;
}

/* Every rank gets a copy of what rank 0 points to. */
static inline void *xev_mpi_adopt(void *address)
{
    size_t bytes = xev_mpi_bytes(address);
    xev_mpi_share(&bytes, sizeof bytes);
    if (xev_mpi_rank != 0) address = bytes ? xev_mpi_malloc(bytes) : NULL;
    xev_mpi_require(address || !bytes, "out of memory");
    xev_mpi_share(address, bytes);
    return address;
}

/* A row of a flattened array is `width` elements. */
static inline void xev_mpi_divide(long long count, long long width)
{
    xev_mpi_require(width >= 0, "the rows have a negative length");
    xev_mpi_width = xev_mpi_max(width, 1);
    xev_mpi_rows = count / xev_mpi_width;
}

/* The first subscript of a rank. The outer blocks reach as far as any array. */
static inline long long xev_mpi_cut(int r)
{
    if (r == 0 || r == xev_mpi_ranks) return r ? xev_mpi_far : -xev_mpi_far;
    return xev_mpi_width * (r * (xev_mpi_rows / xev_mpi_ranks) + xev_mpi_min(r, xev_mpi_rows % xev_mpi_ranks));
}

/* How many iterations of the current loop go to the ranks before r. */
static inline long long xev_mpi_trips_before(int r)
{
    long long stride = xev_mpi_loop.step * xev_mpi_loop.scale;
    long long gap = xev_mpi_cut(r) - xev_mpi_loop.shift - xev_mpi_loop.start * xev_mpi_loop.scale;
    return xev_mpi_min(xev_mpi_max(gap + stride - 1, 0) / stride, xev_mpi_loop.trips);
}

/* Iteration i belongs to the owner of subscript i * scale + offset. */
static inline void xev_mpi_clip(long long first, long long last, long long step, long long offset, long long scale)
{
    long long before, until;
    xev_mpi_loop.start = first;
    xev_mpi_loop.trips = xev_mpi_max(last - first + step, 0) / step;
    xev_mpi_loop.step = step;
    xev_mpi_loop.shift = offset;
    xev_mpi_loop.scale = xev_mpi_max(scale, 1);
    before = xev_mpi_trips_before(xev_mpi_rank);
    until = xev_mpi_trips_before(xev_mpi_rank + 1);
    xev_mpi_from = before < until ? first + step * before : 1; /* An index may be unsigned. */
    xev_mpi_to = before < until ? first + step * (until - 1) : 0;
}

static inline void xev_mpi_exchange(void *x, size_t bytes, size_t each, int who, long long low, long long high)
{
    MPI_Datatype row;
    int gap, side;
    if (bytes == 0) return;
    xev_mpi_require(each < 2u * xev_mpi_chunk, "a row is over 2 GiB");
    MPI_Type_contiguous((int)each, MPI_BYTE, &row);
    MPI_Type_commit(&row);
    for (gap = 1; gap < xev_mpi_ranks; gap++) {
        int peer[2], count[2];
        char *start[2];
        for (side = 0; side < 2; side++) {
            int owner = (xev_mpi_rank + side * (xev_mpi_ranks - gap)) % xev_mpi_ranks;
            int reader = (owner + gap) % xev_mpi_ranks, wants = who != xev_mpi_root || reader == 0;
            long long first = low, last = high;
            if (who == xev_mpi_near) {
                long long before = xev_mpi_trips_before(reader), until = xev_mpi_trips_before(reader + 1);
                first += (xev_mpi_loop.start + xev_mpi_loop.step * before) * xev_mpi_loop.scale;
                last += (xev_mpi_loop.start + xev_mpi_loop.step * (until - 1)) * xev_mpi_loop.scale;
                wants = before < until;
            }
            first = xev_mpi_max(first, xev_mpi_max(xev_mpi_cut(owner), 0));
            last = xev_mpi_min(last, xev_mpi_min(xev_mpi_cut(owner + 1), bytes / each) - 1);
            wants = wants && first <= last;
            xev_mpi_require(!wants || last - first < 2LL * xev_mpi_chunk - 1, "a block has over 2^31 elements");
            count[side] = wants ? (int)(last - first + 1) : 0;
            start[side] = (char *)x + (wants ? first * each : 0);
            peer[side] = !wants ? MPI_PROC_NULL : side ? owner : reader;
        }
        MPI_Sendrecv(start[0], count[0], row, peer[0], 0, start[1], count[1], row, peer[1], 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&row);
}

/* Fetch subscripts i * scale + low to i * scale + high, for each of this rank's iterations. */
static inline void xev_mpi_halo(void *x, size_t bytes, size_t each, long long low, long long high)
{
    xev_mpi_exchange(x, bytes, each, xev_mpi_near, low, high);
}

static inline void xev_mpi_spread(void *x, size_t bytes, size_t each, long long low, long long high)
{
    xev_mpi_exchange(x, bytes, each, xev_mpi_everyone, low, high);
}

static inline void xev_mpi_collect(void *x, size_t bytes, size_t each, long long low, long long high)
{
    xev_mpi_exchange(x, bytes, each, xev_mpi_root, low, high);
}

/* This rank's part of a memcpy. */
static inline void xev_mpi_copy(void *to, size_t each, const void *from, size_t from_each, size_t bytes)
{
    long long first = xev_mpi_max(xev_mpi_cut(xev_mpi_rank), 0) * each;
    long long end = xev_mpi_rank + 1 < xev_mpi_ranks ? xev_mpi_cut(xev_mpi_rank + 1) * each : bytes;
    if (each != from_each) xev_mpi_spread((void *)from, bytes + from_each - 1, from_each, 0, xev_mpi_far);
    end = xev_mpi_min(end, bytes);
    if (first < end) memcpy((char *)to + first, (const char *)from + first, end - first);
}

/* A value that goes through the iterations in their order. */
static inline void xev_mpi_take(void *x, size_t bytes)
{
    if (xev_mpi_rank > 0) MPI_Recv(x, (int)bytes, MPI_BYTE, xev_mpi_rank - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static inline void xev_mpi_give(void *x, size_t bytes)
{
    if (xev_mpi_rank < xev_mpi_ranks - 1) MPI_Send(x, (int)bytes, MPI_BYTE, xev_mpi_rank + 1, 1, MPI_COMM_WORLD);
}

/* Every rank gets the value that the last iteration left. */
static inline void xev_mpi_last(void *x, size_t bytes)
{
    int r = 0;
    while (xev_mpi_trips_before(r + 1) < xev_mpi_loop.trips) r++;
    xev_mpi_broadcast(x, bytes, r);
}

/* A binomial tree: true while another rank's part has come, for the caller to fold into x.
   In the end every rank has the result. */
static inline int xev_mpi_pair(void *x, size_t bytes, void *part)
{
    static int distance = 1;
    if (xev_mpi_rank % (2 * distance) == 0 && xev_mpi_rank + distance < xev_mpi_ranks) {
        MPI_Recv(part, (int)bytes, MPI_BYTE, xev_mpi_rank + distance, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        distance *= 2;
        return 1;
    }
    if (xev_mpi_rank > 0) MPI_Send(x, (int)bytes, MPI_BYTE, xev_mpi_rank & (xev_mpi_rank - 1), 1, MPI_COMM_WORLD);
    distance = 1;
    xev_mpi_share(x, bytes);
    return 0;
}


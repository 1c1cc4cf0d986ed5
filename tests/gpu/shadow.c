/* A device's memory, simulated. Each mapped range has a shadow copy. While a kernel runs, the shadows take
   the place of the host's bytes, and whatever is on the heap but not mapped is garbage. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TO = 1, FROM = 2, ENTER = 4, LEAVE = 8, IF_PRESENT = 16, GARBAGE = 0x7f, MOST = 4096 };
typedef struct { char *host, *copy; long size, count; } Range;

static Range mapped[MOST], heap[MOST], scoped[MOST];
static int mappings, blocks, depth;
static _Atomic int is_running;
static long copied;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *__real_malloc(size_t);
void __real_free(void *);

static void fail(const char *why) {
    fprintf(stderr, "shadow: %s\n", why);
    _Exit(3);
}

static Range *holding(char *host, long size) {
    for (Range *r = mapped; r < mapped + mappings; r++) {
        if (r->host <= host && host + size <= r->host + r->size) return r;
        if (r->host < host + size && host < r->host + r->size) fail("data is only partly present");
    }
    return NULL;
}

static void transfer(int how, Range *r, char *host, long size) {
    if (how & TO) memcpy(r->copy + (host - r->host), host, size);
    if (how & FROM) memcpy(host, r->copy + (host - r->host), size);
    if (how & (TO | FROM)) copied += size;
}

void shadow_move(int how, const void *address, long size) {
    char *host = (char *)address;
    if (!host || size <= 0) return;
    Range *r = holding(host, size);
    /* Only `declare`d variables are updated if present, and those always are. */
    int is_new = !r && how & (ENTER | IF_PRESENT);
    if (is_new) {
        if (mappings == MOST) fail("too many ranges");
        r = &mapped[mappings++];
        *r = (Range){host, memset(__real_malloc(size), GARBAGE, size), size, !(how & ENTER)};
    }
    if (!r) fail("data is not present");
    if (how & ENTER) {
        r->count++;
        transfer(is_new ? how & TO : 0, r, host, size);
    } else if (!(how & LEAVE)) {
        transfer(how, r, host, size);
    } else if (!--r->count) {
        transfer(how & FROM, r, host, size);
        __real_free(r->copy);
        *r = mapped[--mappings];
    }
}

static void exchange(void) {
    for (Range *r = mapped; r < mapped + mappings; r++) {
        if (!memcmp(r->host, r->copy, r->size)) continue; /* It may be read-only. */
        char *other = memcpy(__real_malloc(r->size), r->host, r->size);
        memcpy(r->host, r->copy, r->size);
        __real_free(r->copy);
        r->copy = other;
    }
}

/* Each iteration calls this, so that the kernel's scalars have been taken from the host by then. */
void shadow_launch(void) {
    if (is_running) return;
    pthread_mutex_lock(&lock);
    if (!is_running) {
        for (Range *b = heap; b < heap + blocks; b++) {
            b->copy = memcpy(__real_malloc(b->size), b->host, b->size);
            memset(b->host, GARBAGE, b->size);
        }
        exchange();
    }
    is_running = 1;
    pthread_mutex_unlock(&lock);
}

void shadow_open(void) { scoped[depth++].size = -1; }

void shadow_clause(int how, const void *address, long size) {
    shadow_move(how | ENTER, address, size);
    if (address && size > 0) scoped[depth++] = (Range){(char *)address, NULL, size, how};
}

void shadow_close(void) {
    if (is_running) {
        exchange();
        for (Range *b = heap; b < heap + blocks; b++) {
            memcpy(b->host, b->copy, b->size);
            __real_free(b->copy);
        }
    }
    is_running = 0;
    while (scoped[--depth].size > 0)
        shadow_move(scoped[depth].count | LEAVE, scoped[depth].host, scoped[depth].size);
}

void *__wrap_malloc(size_t size) {
    char *host = __real_malloc(size);
    if (!is_running && blocks < MOST) heap[blocks++] = (Range){host, NULL, size, 0};
    return host;
}

void *__wrap_calloc(size_t count, size_t size) { return memset(__wrap_malloc(count * size), 0, count * size); }

void __wrap_free(void *host) {
    for (Range *b = heap; b < heap + blocks; b++)
        if (b->host == host) {
            if (holding(host, 1)) fail("data is released while it is on the device");
            *b = heap[--blocks];
        }
    __real_free(host);
}

void *__wrap_realloc(void *old, size_t size) {
    size_t known = malloc_usable_size(old);
    void *host = memcpy(__wrap_malloc(size), old, known < size ? known : size);
    __wrap_free(old);
    return host;
}

/* Giving memory back to the system after every kernel would take most of the time. */
__attribute__((constructor)) static void keep_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "copied %ld\n", copied); }

void shadow_move_(int *how, char **address, long *size) { shadow_move(*how, *address, *size); }
void shadow_clause_(int *how, char **address, long *size) { shadow_clause(*how, *address, *size); }
void shadow_launch_(void) { shadow_launch(); }
void shadow_open_(void) { shadow_open(); }
void shadow_close_(void) { shadow_close(); }

void shadow_packed_(char **address, long *size, int *is_packed) {
    if (*address && *size > 0 && !*is_packed) fail("an array has gaps, and a clause copies one span");
}

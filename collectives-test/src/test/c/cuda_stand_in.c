// A strict stand-in for CUDA's driver, with two devices. Passing on it is not passing on a GPU.
//
// The host cannot access device addresses, and a freed address is the next to be used. A copy runs as late as the
// contract allows: when its own stream is polled or waited for. A call that breaks the contract fails and is counted,
// also where the real driver would only be slow or undefined.
#define _GNU_SOURCE
#include "cuda_stand_in.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DEVICES = 2, MAX_OBJECTS = 1 << 14, PAGE = 4096, POLLS_PER_COPY = 3, POISON = 0xDD, FIRST_CONTEXT = 0xC000 };

#define ADDRESS_SPACE (1UL << 34)

// The memory behind a device allocation starts with a page that all processes that have opened it share.
struct header {
    long id;
    volatile int freed;
};

struct memory {
    enum { UNUSED, OWN, OPENED, PAGE_LOCKED } kind;
    char *base;
    size_t bytes;
    struct header *header;
    int device, file, owner, copies;
};

struct copy {
    struct memory *to, *from;
    char *target, *source;
    size_t bytes;
    int counter;
    struct copy *next;
};

struct stream {
    int device, held, polls;
    long queued, completed;
    struct copy *first, *last;
};

struct event {
    int device;
    struct stream *stream;
    long position;
};

struct handle {
    int owner, file;
    long id, bytes;
    char unused[40];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *address_space;
static struct memory memories[MAX_OBJECTS];
static struct stream streams[MAX_OBJECTS] = {{.device = 0}, {.device = 1}};
static struct event events[MAX_OBJECTS];
static int memory_count, stream_count = DEVICES, event_count;
static long last_id, counters[COUNTERS];

static char failing[64];
static long calls_before_failure, failures_left;

static __thread int contexts[16], depth;

static int breach(const char *function, const char *rule, int error) {
    fprintf(stderr, "CUDA stand-in: %s %s\n", function, rule);
    counters[BREACHES]++;
    return error;
}

static int enter(const char *function, int needs_context) {
    pthread_mutex_lock(&lock);
    if (!address_space) return breach(function, "needs cuInit", NOT_INITIALIZED);
    if (needs_context && !depth) return breach(function, "needs a current context", INVALID_CONTEXT);
    if (failures_left && !strcmp(function, failing) && calls_before_failure-- <= 0) {
        failures_left--;
        return LAUNCH_FAILED;
    }
    return SUCCESS;
}

static void leave(int *status) {
    (void) status;
    pthread_mutex_unlock(&lock);
}

#define ENTER(needs_context) \
    int entered __attribute__((cleanup(leave))) = enter(__func__, needs_context); \
    if (entered) return entered
#define REQUIRE(condition, rule, error) \
    if (!(condition)) return breach(__func__, rule, error)
#define CURRENT contexts[depth - 1]

static struct memory *overlapping(char *address, size_t bytes) {
    for (struct memory *m = memories; m < memories + memory_count; m++) {
        if (m->kind && address < m->base + m->bytes && m->base < address + bytes) return m;
    }
    return NULL;
}

static struct memory *holding(char *address, size_t bytes) {
    struct memory *m = overlapping(address, 1);
    return m && address + bytes <= m->base + m->bytes ? m : NULL;
}

static struct memory *add(struct memory memory) {
    struct memory *m = memories;
    while (m->kind) m++;
    if (m == memories + memory_count && ++memory_count == MAX_OBJECTS) abort();
    *m = memory;
    return m;
}

static struct memory *map(int kind, int file, size_t bytes, int owner) {
    char *base = address_space;
    for (struct memory *m; (m = overlapping(base, bytes));) base = m->base + (m->bytes + 511) / 512 * 512;
    struct header *header = mmap(NULL, PAGE + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return add((struct memory) {kind, base, bytes, header, CURRENT, file, owner, 0});
}

static void unmap(struct memory *m) {
    munmap(m->header, PAGE + m->bytes);
    close(m->file);
    m->kind = UNUSED;
}

static char *content(struct memory *m, char *address) {
    return m && m->header ? (char *) m->header + PAGE + (address - m->base) : address;
}

static void run_one(struct stream *s) {
    struct copy *c = s->first;
    if (c->from && c->from->header && c->from->header->freed) breach("A copy", "reads memory that its owner has freed", 0);
    memmove(content(c->to, c->target), content(c->from, c->source), c->bytes);
    if (c->counter == UPLOADED && !counters[UPLOADED]) counters[DOWNLOADED_AT_FIRST_UPLOAD] = counters[DOWNLOADED];
    counters[c->counter] += c->bytes;
    if (c->counter == COPIED_BY_UCX && c->from && c->from->header) counters[DOWNLOADED_BY_UCX] += c->bytes;
    counters[QUEUED]--;
    if (c->to) c->to->copies--;
    if (c->from) c->from->copies--;
    s->first = c->next;
    s->completed++;
    free(c);
}

static void drain(struct stream *s) {
    for (long end = s->queued; s->completed < end;) {
        if (s->held) {
            pthread_mutex_unlock(&lock);
            usleep(1000);
            pthread_mutex_lock(&lock);
        } else {
            run_one(s);
        }
    }
}

// Returns null unless the handle is a stream of the current context.
static struct stream *own_stream(struct stream *s) {
    if (!s) return &streams[CURRENT];
    return s >= streams && s < streams + stream_count && s->device == CURRENT ? s : NULL;
}

static int queue(char *target, char *source, size_t bytes, struct stream *handle, int counter) {
    struct stream *s = own_stream(handle);
    struct memory *to = holding(target, bytes), *from = holding(source, bytes);
    REQUIRE(s, "needs a stream of the current context", INVALID_HANDLE);
    if (!bytes) return SUCCESS;
    REQUIRE(counter == COPIED_BY_UCX || (to && from), "needs allocated or page-locked memory", INVALID_VALUE);
    REQUIRE(counter == COPIED_BY_UCX
                    || ((to->kind == PAGE_LOCKED) == (counter == DOWNLOADED) && (from->kind == PAGE_LOCKED) == (counter == UPLOADED)),
            "has host memory where device memory belongs, or the reverse", INVALID_VALUE);
    struct copy *c = malloc(sizeof *c);
    *c = (struct copy) {to, from, target, source, bytes, from && from->kind == OPENED ? COPIED_FROM_PEERS : counter, NULL};
    *(s->first ? &s->last->next : &s->first) = c;
    s->last = c;
    s->queued++;
    counters[QUEUED]++;
    if (to) to->copies++;
    if (from) from->copies++;
    // A copy with pageable memory, which only UCX may make, is over when it returns.
    if (!to || !from) drain(s);
    return SUCCESS;
}

// The driver's functions.

int cuInit(unsigned flags) {
    pthread_mutex_lock(&lock);
    if (!address_space) address_space = mmap(NULL, ADDRESS_SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    pthread_mutex_unlock(&lock);
    return flags ? INVALID_VALUE : SUCCESS;
}

int cuDriverGetVersion(int *version) { *version = 13000; return SUCCESS; }
int cuDeviceGetCount(int *count) { ENTER(0); *count = DEVICES; return SUCCESS; }
int cuDeviceGet(int *device, int ordinal) { ENTER(0); *device = ordinal; return ordinal < DEVICES ? SUCCESS : INVALID_DEVICE; }
int cuDeviceGetName(char *name, int length, int device) { ENTER(0); snprintf(name, length, "Stand-in %d", device); return SUCCESS; }
int cuDeviceGetPCIBusId(char *id, int length, int device) { ENTER(0); snprintf(id, length, "0000:A%d:00.0", device); return SUCCESS; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { ENTER(0); *bytes = ADDRESS_SPACE >> device; return SUCCESS; }
int cuDevicePrimaryCtxRetain(long *context, int device) { ENTER(0); *context = FIRST_CONTEXT + device; return SUCCESS; }
int cuCtxGetCurrent(long *context) { ENTER(0); *context = depth ? FIRST_CONTEXT + CURRENT : 0; return SUCCESS; }

int cuGetErrorName(int error, const char **name) {
    *name = error == LAUNCH_FAILED    ? "CUDA_ERROR_LAUNCH_FAILED"
            : error == INVALID_HANDLE ? "CUDA_ERROR_INVALID_HANDLE"
            : error == INVALID_VALUE  ? "CUDA_ERROR_INVALID_VALUE"
                                      : NULL;
    return *name ? SUCCESS : INVALID_VALUE;
}

int cuCtxPushCurrent_v2(long context) {
    ENTER(0);
    REQUIRE(context >= FIRST_CONTEXT && context < FIRST_CONTEXT + DEVICES, "needs a context", INVALID_CONTEXT);
    REQUIRE(depth < 16, "is not followed by a pop", INVALID_CONTEXT);
    contexts[depth++] = context - FIRST_CONTEXT;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(long *context) {
    ENTER(1);
    if (context) *context = FIRST_CONTEXT + CURRENT;
    depth--;
    return SUCCESS;
}

int cuStreamCreate(struct stream **stream, unsigned flags) {
    ENTER(1);
    REQUIRE(flags == 1, "makes a stream that waits for the default one", INVALID_VALUE);
    if (stream_count == MAX_OBJECTS) return OUT_OF_MEMORY;
    *stream = &streams[stream_count++];
    (*stream)->device = CURRENT;
    return SUCCESS;
}

int cuStreamSynchronize(struct stream *stream) {
    ENTER(1);
    REQUIRE(own_stream(stream), "needs a stream of the current context", INVALID_HANDLE);
    drain(own_stream(stream));
    return SUCCESS;
}

int cuEventCreate(struct event **event, unsigned flags) {
    ENTER(1);
    REQUIRE(flags < 8, "has unknown flags", INVALID_VALUE);
    if (event_count == MAX_OBJECTS) return OUT_OF_MEMORY;
    *event = &events[event_count++];
    (*event)->device = CURRENT;
    return SUCCESS;
}

int cuEventRecord(struct event *event, struct stream *stream) {
    ENTER(1);
    REQUIRE(own_stream(stream) && event->device == CURRENT, "needs a stream and an event of one context", INVALID_HANDLE);
    event->stream = own_stream(stream);
    event->position = event->stream->queued;
    return SUCCESS;
}

int cuEventQuery(struct event *event) {
    ENTER(0);
    struct stream *s = event->stream;
    if (s && s->completed < event->position && !s->held && ++s->polls % POLLS_PER_COPY == 0) run_one(s);
    return s && s->completed < event->position ? NOT_READY : SUCCESS;
}

int cuMemAlloc_v2(char **address, size_t bytes) {
    ENTER(1);
    REQUIRE(bytes, "needs a size", INVALID_VALUE);
    int file = memfd_create("device", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, PAGE + bytes)) return OUT_OF_MEMORY;
    struct memory *m = map(OWN, file, bytes, getpid());
    m->header->id = ++last_id;
    memset(content(m, m->base), POISON, bytes);
    *address = m->base;
    return SUCCESS;
}

int cuMemFree_v2(char *address) {
    ENTER(1);
    struct memory *m = holding(address, 1);
    REQUIRE(m && m->kind == OWN && m->base == address, "needs the base of an allocation", INVALID_VALUE);
    REQUIRE(!m->copies, "frees memory that a copy still uses", INVALID_VALUE);
    m->header->freed = 1;
    unmap(m);
    return SUCCESS;
}

int cuMemHostAlloc(char **address, size_t bytes, unsigned flags) {
    ENTER(1);
    REQUIRE(flags == 1, "makes memory that is page-locked for one context only", INVALID_VALUE);
    *address = add((struct memory) {.kind = PAGE_LOCKED, .base = memset(malloc(bytes), POISON, bytes), .bytes = bytes})->base;
    return SUCCESS;
}

int cuMemFreeHost(char *address) {
    ENTER(1);
    struct memory *m = holding(address, 1);
    REQUIRE(m && m->kind == PAGE_LOCKED && !m->copies, "needs page-locked memory that no copy uses", INVALID_VALUE);
    free(m->base);
    m->kind = UNUSED;
    return SUCCESS;
}

int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t bytes, struct stream *s) { ENTER(1); return queue(to, from, bytes, s, DOWNLOADED); }
int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t bytes, struct stream *s) { ENTER(1); return queue(to, from, bytes, s, UPLOADED); }
int cuMemcpyDtoDAsync_v2(char *to, char *from, size_t bytes, struct stream *s) { ENTER(1); return queue(to, from, bytes, s, COPIED_ON_DEVICE); }
int cuMemcpyAsync(char *to, char *from, size_t bytes, struct stream *s) { ENTER(1); return queue(to, from, bytes, s, COPIED_BY_UCX); }

int cuPointerGetAttribute(void *value, int attribute, char *address) {
    ENTER(attribute == RANGE_START || attribute == RANGE_SIZE);
    struct memory *m = holding(address, 1);
    if (!m) return INVALID_VALUE;
    switch (attribute) {
        case CONTEXT: *(long *) value = FIRST_CONTEXT + m->device; break;
        case MEMORY_TYPE: *(int *) value = m->header ? 2 : 1; break;
        case BUFFER_ID: *(long *) value = m->header ? m->header->id : 0; break;
        case IS_MANAGED: *(int *) value = 0; break;
        case DEVICE_ORDINAL: *(int *) value = m->device; break;
        case RANGE_START: *(char **) value = m->base; break;
        case RANGE_SIZE: *(size_t *) value = m->bytes; break;
        default: return INVALID_VALUE;
    }
    return SUCCESS;
}

int cuIpcGetMemHandle(struct handle *handle, char *address) {
    ENTER(1);
    struct memory *m = holding(address, 1);
    REQUIRE(m && m->kind == OWN && m->base == address, "needs the base of an allocation", INVALID_VALUE);
    *handle = (struct handle) {getpid(), m->file, m->header->id, m->bytes, {0}};
    return SUCCESS;
}

int cuIpcOpenMemHandle_v2(char **address, struct handle handle, unsigned flags) {
    ENTER(1);
    REQUIRE(flags == 1, "needs lazy peer access", INVALID_VALUE);
    if (handle.owner == getpid()) return INVALID_CONTEXT;
    for (struct memory *m = memories; m < memories + memory_count; m++) {
        REQUIRE(m->kind != OPENED || m->owner != handle.owner || m->header->id != handle.id, "opens a handle twice", INVALID_VALUE);
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", handle.owner, handle.file);
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct header header;
    if (file < 0 || pread(file, &header, sizeof header, 0) != sizeof header || header.id != handle.id) {
        close(file);
        return INVALID_HANDLE;
    }
    *address = map(OPENED, file, handle.bytes, handle.owner)->base;
    counters[OPENS]++;
    return SUCCESS;
}

int cuIpcCloseMemHandle(char *address) {
    ENTER(1);
    struct memory *m = holding(address, 1);
    REQUIRE(m && m->kind == OPENED && m->base == address && !m->copies, "needs opened memory that no copy uses", INVALID_VALUE);
    unmap(m);
    counters[CLOSES]++;
    return SUCCESS;
}

// The functions for tests.

long stand_in_counter(int counter) { return counters[counter]; }

void stand_in_reset(void) {
    pthread_mutex_lock(&lock);
    long queued = counters[QUEUED];
    memset(counters, 0, sizeof counters);
    counters[QUEUED] = queued;
    failures_left = 0;
    pthread_mutex_unlock(&lock);
}

void stand_in_hold(struct stream *stream, int held) {
    pthread_mutex_lock(&lock);
    stream->held = held;
    pthread_mutex_unlock(&lock);
}

void stand_in_fail(const char *function, long after, long times) {
    pthread_mutex_lock(&lock);
    snprintf(failing, sizeof failing, "%s", function);
    calls_before_failure = after;
    failures_left = times;
    pthread_mutex_unlock(&lock);
}

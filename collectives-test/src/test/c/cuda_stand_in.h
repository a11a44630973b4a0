#include <stddef.h>

// These are values of CUresult.
enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_READY = 600,
    LAUNCH_FAILED = 719,
    NOT_SUPPORTED = 801
};

// These are values of CUpointer_attribute.
enum { CONTEXT = 1, MEMORY_TYPE = 2, BUFFER_ID = 7, IS_MANAGED = 8, DEVICE_ORDINAL = 9, RANGE_START = 11, RANGE_SIZE = 12 };

// CudaStandIn.Counter has the same order.
enum {
    BREACHES,
    QUEUED,
    DOWNLOADED,
    UPLOADED,
    DOWNLOADED_AT_FIRST_UPLOAD,
    COPIED_ON_DEVICE,
    COPIED_FROM_PEERS,
    COPIED_BY_UCX,
    DOWNLOADED_BY_UCX,
    OPENS,
    CLOSES,
    COUNTERS
};

struct stream;

int cuCtxGetCurrent(long *context);
int cuStreamSynchronize(struct stream *stream);
int cuPointerGetAttribute(void *value, int attribute, char *address);

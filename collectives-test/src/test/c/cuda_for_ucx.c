// The further functions that UCX's cuda_copy transport links with, so that it runs on the stand-in too.
#include "cuda_stand_in.h"

#define SUCCEEDS(name) int name(void) { return SUCCESS; }
#define UNSUPPORTED(name) int name(void) { return NOT_SUPPORTED; }

SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuMemHostRegister_v2)
SUCCEEDS(cuMemHostUnregister)
SUCCEEDS(cuPointerSetAttribute)
SUCCEEDS(cuStreamDestroy_v2)
UNSUPPORTED(cuDeviceGetUuid_v2)
UNSUPPORTED(cuGetProcAddress_v2)
UNSUPPORTED(cuMemAddressFree)
UNSUPPORTED(cuMemAddressReserve)
UNSUPPORTED(cuMemAllocManaged)
UNSUPPORTED(cuMemCreate)
UNSUPPORTED(cuMemExportToShareableHandle)
UNSUPPORTED(cuMemGetAllocationGranularity)
UNSUPPORTED(cuMemGetAllocationPropertiesFromHandle)
UNSUPPORTED(cuMemImportFromShareableHandle)
UNSUPPORTED(cuMemMap)
UNSUPPORTED(cuMemPoolDestroy)
UNSUPPORTED(cuMemPoolExportPointer)
UNSUPPORTED(cuMemPoolExportToShareableHandle)
UNSUPPORTED(cuMemPoolImportFromShareableHandle)
UNSUPPORTED(cuMemPoolImportPointer)
UNSUPPORTED(cuMemPoolSetAccess)
UNSUPPORTED(cuMemRangeGetAttribute)
UNSUPPORTED(cuMemRelease)
UNSUPPORTED(cuMemRetainAllocationHandle)
UNSUPPORTED(cuMemSetAccess)
UNSUPPORTED(cuMemUnmap)
UNSUPPORTED(cuMemcpyHtoD_v2)

const char *nvmlErrorString(void) { return "The stand-in has no NVML"; }
int cuGetErrorString(int error, const char **text) { *text = error ? "an error of the stand-in" : "no error"; return SUCCESS; }
int cuDeviceGetAttribute(int *value) { *value = 0; return SUCCESS; }
int cuCtxGetId(long context, long *id) { *id = context; return context ? SUCCESS : cuCtxGetCurrent(id); }

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    *flags = 0;
    *active = device >= 0;
    return SUCCESS;
}

int cuCtxGetDevice(int *device) {
    long context;
    cuCtxGetCurrent(&context);
    *device = context & 0xFF;
    return context ? SUCCESS : INVALID_CONTEXT;
}

int cuMemGetAddressRange_v2(char **base, size_t *bytes, char *address) {
    int status = cuPointerGetAttribute(base, RANGE_START, address);
    return status ? status : cuPointerGetAttribute(bytes, RANGE_SIZE, address);
}

// Unlike its singular, this succeeds for any address. UCX has set the values to their defaults.
int cuPointerGetAttributes(unsigned count, int *attributes, void **values, char *address) {
    for (unsigned i = 0; i < count; i++) cuPointerGetAttribute(values[i], attributes[i], address);
    return SUCCESS;
}

int cuStreamAddCallback(struct stream *stream, void (*callback)(struct stream *, int, void *), void *argument) {
    callback(stream, cuStreamSynchronize(stream), argument);
    return SUCCESS;
}

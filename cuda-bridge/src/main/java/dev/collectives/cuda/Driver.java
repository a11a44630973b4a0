package dev.collectives.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The loaded driver. A name with {@code _v2} is the symbol that {@code cuda.h} gives the plain name.
 *
 * <p>All functions but one take at most four integers or pointers. Those travel in registers, so they share one
 * signature, and a function ignores the arguments that it does not declare.
 */
final class Driver {
    static final int SUCCESS = 0;
    static final int INVALID_VALUE = 1;
    static final int NOT_READY = 600;

    private static final String LIBRARY = "libcuda.so.1";
    private static final int LAZY_ENABLE_PEER_ACCESS = 1;
    private static final int LONGEST_TEXT = 256;

    private static final List<String> FUNCTIONS = List.of(
            "cuCtxPopCurrent_v2",
            "cuCtxPushCurrent_v2",
            "cuDeviceGet",
            "cuDeviceGetCount",
            "cuDeviceGetName",
            "cuDeviceGetPCIBusId",
            "cuDevicePrimaryCtxRetain",
            "cuDeviceTotalMem_v2",
            "cuDriverGetVersion",
            "cuEventCreate",
            "cuEventQuery",
            "cuEventRecord",
            "cuGetErrorName",
            "cuInit",
            "cuIpcCloseMemHandle",
            "cuIpcGetMemHandle",
            "cuIpcOpenMemHandle_v2",
            "cuMemAlloc_v2",
            "cuMemFreeHost",
            "cuMemFree_v2",
            "cuMemHostAlloc",
            "cuMemcpyDtoDAsync_v2",
            "cuMemcpyDtoHAsync_v2",
            "cuMemcpyHtoDAsync_v2",
            "cuPointerGetAttribute",
            "cuStreamCreate",
            "cuStreamSynchronize");

    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    /** {@code cuIpcOpenMemHandle} takes its handle by value. */
    private static final MethodHandle OPEN_HANDLE = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT,
                    JAVA_LONG,
                    MemoryLayout.structLayout(MemoryLayout.sequenceLayout(Gpu.IPC_HANDLE_BYTES, JAVA_BYTE)),
                    JAVA_INT));

    private static volatile @Nullable Driver loaded;

    /** It is filled at once, since a lookup may block, and a virtual thread must not while it has a current context. */
    private final Map<String, MemorySegment> functions = new HashMap<>();

    private Driver(SymbolLookup library) {
        FUNCTIONS.forEach(name -> library.find(name).ifPresent(function -> functions.put(name, function)));
    }

    /** Loads and initializes the driver, unless that has already worked. */
    static Driver get() {
        Driver driver = loaded;
        if (driver == null) {
            try {
                driver = new Driver(SymbolLookup.libraryLookup(LIBRARY, Arena.global()));
            } catch (IllegalArgumentException e) {
                throw new CudaException("CUDA's driver is missing: " + LIBRARY
                        + " cannot be loaded. Install NVIDIA's driver, and give a container access to the GPU");
            }
            driver.call("cuInit", 0);
            loaded = driver;
        }
        return driver;
    }

    void call(String name, long a) {
        check(name, tryCall(name, a, 0, 0, 0));
    }

    void call(String name, long a, long b, long c, long d) {
        check(name, tryCall(name, a, b, c, d));
    }

    /** Calls a function whose first argument points to its result, of at most 64 bits. */
    long get(String name, long b, long c) {
        return result(out -> call(name, out, b, c, 0));
    }

    /** Calls a function that writes text, and whose other argument is a device. */
    String text(String name, int device) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(LONGEST_TEXT + 1);
            call(name, text.address(), LONGEST_TEXT, device, 0);
            return text.getString(0);
        }
    }

    long openHandle(MemorySegment handle) {
        String name = "cuIpcOpenMemHandle_v2";
        return result(out -> {
            try {
                check(name, (int) OPEN_HANDLE.invokeExact(function(name), out, handle, LAZY_ENABLE_PEER_ACCESS));
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        });
    }

    /** Returns a function's {@code CUresult}. */
    int tryCall(String name, long a, long b, long c, long d) {
        try {
            return (int) CALL.invokeExact(function(name), a, b, c, d);
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }

    void check(String name, int status) {
        if (status != SUCCESS) {
            long text = result(out -> tryCall("cuGetErrorName", status, out, 0, 0));
            String error = text == 0
                    ? "error " + status
                    : MemorySegment.ofAddress(text).reinterpret(LONGEST_TEXT).getString(0);
            throw new CudaException("CUDA's %s has failed with %s".formatted(name.replace("_v2", ""), error));
        }
    }

    /** Returns what a call writes to a word that starts as zero. A shorter result fills its low bytes. */
    static long result(LongConsumer call) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment word = arena.allocate(ADDRESS);
            call.accept(word.address());
            return word.get(JAVA_LONG, 0);
        }
    }

    private MemorySegment function(String name) {
        MemorySegment function = functions.get(name);
        if (function == null) {
            throw new CudaException("CUDA's driver has no " + name + ". Install a newer one");
        }
        return function;
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException known ? known : new IllegalStateException(thrown);
    }
}

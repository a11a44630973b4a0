package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * A C function that is not variadic, and whose arguments and result are integers or pointers.
 *
 * <p>The JVM generates classes for each distinct signature that it links, which is slow at start-up. So all functions
 * share one signature of seven longs. Linux's calling conventions on x86-64 and aarch64 allow that: every integer or pointer takes one
 * register or stack slot, and a function ignores the arguments that it does not declare. The high bits of a narrower
 * result are undefined, so cast it to its real type.
 *
 * <p>This is a record, so that the JIT treats the address in a static final field as a constant.
 */
record CFunction(MemorySegment pointer) {
    static final FunctionDescriptor SIGNATURE = FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final int ARGUMENTS = 7;
    private static final MethodHandle DOWNCALL = Linker.nativeLinker().downcallHandle(SIGNATURE);

    static CFunction of(SymbolLookup library, String name) {
        return new CFunction(library.findOrThrow(name));
    }

    /** Calls the function without allocating. Pass 0 for the arguments that it does not have. */
    long invoke(long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (long) DOWNCALL.invokeExact(pointer, a, b, c, d, e, f, g);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Calls the function. It allocates, so use it only off the hot path. */
    long call(long... arguments) {
        long[] all = Arrays.copyOf(arguments, ARGUMENTS);
        return invoke(all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
    }

    /** Calls a function that returns a {@code ucs_status_t}, which is one byte. */
    int callForStatus(long... arguments) {
        return (byte) call(arguments);
    }
}

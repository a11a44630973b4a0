package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Java code that C calls. All callbacks have the one signature of {@link CFunction}, for the same reason. Arguments
 * that the C type does not declare are undefined, and so are the high bits of a narrower argument, so cast each to its
 * real type. C ignores the result of a void callback.
 */
@FunctionalInterface
interface CCallback {
    /** Must not throw, because that would end the process. */
    long call(long a, long b, long c, long d, long e, long f, long g);

    /** Returns a C function pointer that is valid for the arena's lifetime. */
    static MemorySegment pointerTo(Arena lifetime, CCallback callback) {
        try {
            MethodHandle call =
                    MethodHandles.lookup().findVirtual(CCallback.class, "call", CFunction.SIGNATURE.toMethodType());
            return Linker.nativeLinker().upcallStub(call.bindTo(callback), CFunction.SIGNATURE, lifetime);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("CCallback.call does not have the shared signature", e);
        }
    }
}

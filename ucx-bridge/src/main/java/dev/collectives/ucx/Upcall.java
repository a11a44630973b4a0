package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands between C and a {@link CCallback}. Anything that left an upcall would abort the JVM. */
final class Upcall {
    /** The JVM recompiles a method handle at about its 128th call. That allocates, beyond the reach of any catch. */
    private static final int WARM_UP_CALLS = 160;

    private final Consumer<Throwable> onError;
    private @Nullable CCallback callback;

    private Upcall(Consumer<Throwable> onError) {
        this.onError = onError;
    }

    /**
     * Returns a C function pointer that is valid for the arena's lifetime. If the callback throws, C gets 0.
     *
     * @param onError takes what the callback has thrown. It must neither allocate nor throw
     */
    static MemorySegment pointerTo(Arena lifetime, Consumer<Throwable> onError, CCallback callback) {
        Upcall upcall = new Upcall(onError);
        try {
            MethodHandle call =
                    MethodHandles.lookup().findVirtual(Upcall.class, "call", CFunction.SIGNATURE.toMethodType());
            CFunction stub =
                    new CFunction(Linker.nativeLinker().upcallStub(call.bindTo(upcall), CFunction.SIGNATURE, lifetime));
            for (int i = 0; i < WARM_UP_CALLS; i++) {
                stub.invoke(0, 0, 0, 0, 0, 0, 0);
            }
            upcall.callback = callback;
            return stub.pointer();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Upcall.call does not have the shared signature", e);
        }
    }

    long call(long a, long b, long c, long d, long e, long f, long g) {
        try {
            return callback == null ? 0 : callback.call(a, b, c, d, e, f, g);
        } catch (Throwable thrown) {
            onError.accept(thrown);
            return 0;
        }
    }
}

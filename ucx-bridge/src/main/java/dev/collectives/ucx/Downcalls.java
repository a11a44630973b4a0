package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Builds method handles for C functions. Pointers are passed as {@code long}, so that a call allocates no segment. */
final class Downcalls {
    private Downcalls() {}

    static MethodHandle of(
            SymbolLookup library, String name, @Nullable MemoryLayout result, MemoryLayout... arguments) {
        FunctionDescriptor type =
                result == null ? FunctionDescriptor.ofVoid(arguments) : FunctionDescriptor.of(result, arguments);
        return Linker.nativeLinker().downcallHandle(library.findOrThrow(name), type);
    }

    /** Returns a C function pointer that calls a Java method. The method must not throw. */
    static MemorySegment upcall(
            MethodHandles.Lookup access, Object target, String method, FunctionDescriptor type, Arena lifetime) {
        try {
            return Linker.nativeLinker().upcallStub(access.bind(target, method, type.toMethodType()), type, lifetime);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("No callback " + method, e);
        }
    }

    /**
     * Converts what a downcall threw. A downcall throws no checked exception, although its handle declares {@code
     * Throwable}.
     */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }

    /**
     * Calls a function with boxed arguments, so use it only off the hot path. Returns the result as a long, or 0 for
     * void.
     */
    static long call(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments) instanceof Number result ? result.longValue() : 0;
        } catch (Throwable thrown) {
            throw unchecked(thrown);
        }
    }
}

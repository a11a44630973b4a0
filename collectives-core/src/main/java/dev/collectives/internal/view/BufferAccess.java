package dev.collectives.internal.view;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Declares what the library may do with the API's buffers that users may not. {@code TypedBuffer} installs the only
 * implementation when its class is initialized, so it needs no public member for that.
 *
 * @param <B> {@code TypedBuffer}, which this package cannot name because the API depends on it
 * @param <T> {@code DataType}, for the same reason
 */
public abstract class BufferAccess<B, T> {
    private static volatile @Nullable BufferAccess<?, ?> installed;

    protected BufferAccess() {}

    public static void install(BufferAccess<?, ?> access) {
        installed = access;
    }

    /** Returns the implementation. Keep it in a static final field, so that the JIT inlines its methods. */
    @SuppressWarnings("unchecked") // There is only one implementation.
    public static <B, T> BufferAccess<B, T> installedBy(Class<B> bufferClass) {
        try {
            MethodHandles.lookup().ensureInitialized(bufferClass);
        } catch (IllegalAccessException e) {
            throw new LinkageError(bufferClass + " is not public", e);
        }
        return (BufferAccess<B, T>) requireNonNull(installed);
    }

    public abstract BufferView view(B buffer);

    public abstract BaseKind arrayKind(T type);

    public abstract long hash(T type);

    public abstract B newBuffer(T type, BufferView view);

    /** Returns a {@code SharedBuffer} over memory that the library has allocated. */
    public abstract B newSharedBuffer(T type, MemorySegment segment, Allocation allocation);
}

package dev.collectives.internal.view;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The kind of object through which memory is accessed: an array, a segment, or none. Each constant overrides {@link
 * #segment}, so that the JIT knows the segment's class in a kernel that holds the constant, and can drop the allocation
 * of an array's segment.
 */
public enum BaseKind {
    /**
     * The library's own memory, which cannot be freed during a call. Offsets are addresses, and the base is ignored.
     */
    RAW {
        @Override
        public MemorySegment segment(Object base) {
            return AddressSpace.ALL;
        }
    },
    /** A user's native segment, whose arena may close at any moment. */
    NATIVE {
        @Override
        public MemorySegment segment(Object base) {
            return NATIVE_SEGMENT.cast(base);
        }
    },
    /** A heap segment that does not reveal its array, or whose array has no constant here. */
    OPAQUE {
        @Override
        public MemorySegment segment(Object base) {
            return (MemorySegment) base;
        }
    },
    BYTES {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((byte[]) base);
        }
    },
    SHORTS {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((short[]) base);
        }
    },
    INTS {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((int[]) base);
        }
    },
    LONGS {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((long[]) base);
        }
    },
    FLOATS {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((float[]) base);
        }
    },
    DOUBLES {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((double[]) base);
        }
    };

    private static final Class<? extends MemorySegment> NATIVE_SEGMENT = MemorySegment.NULL.getClass();

    public abstract MemorySegment segment(Object base);

    /** Returns a small number for indexing tables. */
    @SuppressWarnings("EnumOrdinal")
    public final int index() {
        return ordinal();
    }

    public static BaseKind ofArray(@Nullable Object array) {
        // The array forms of calls run this, and a switch on types is slower until the JIT has inlined it.
        return array instanceof double[]
                ? DOUBLES
                : array instanceof float[]
                        ? FLOATS
                        : array instanceof long[]
                                ? LONGS
                                : array instanceof int[]
                                        ? INTS
                                        : array instanceof byte[] ? BYTES : array instanceof short[] ? SHORTS : OPAQUE;
    }
}

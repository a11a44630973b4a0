package dev.collectives.internal.view;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How memory is reached from its base. Each constant has a method of its own, so that a kernel that holds the constant
 * knows the segment's class, and an array's segment is never really allocated.
 */
public enum Carrier {
    /** By address alone: the library's own memory, which cannot be freed under a call. The base is ignored. */
    RAW {
        @Override
        public MemorySegment segment(Object base) {
            return AddressSpace.ALL;
        }
    },
    /** Through a user's native segment, whose arena may close at any moment. */
    NATIVE {
        @Override
        public MemorySegment segment(Object base) {
            return NATIVE_SEGMENT.cast(base);
        }
    },
    /** Through a heap segment that does not reveal its array. */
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

    /** For tables. */
    @SuppressWarnings("EnumOrdinal")
    public final int index() {
        return ordinal();
    }

    public static Carrier ofArray(@Nullable Object array) {
        // Not a switch on types, which is slower before it is inlined and is on the path of the array forms.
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

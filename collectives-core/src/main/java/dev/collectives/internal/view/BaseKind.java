package dev.collectives.internal.view;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The kind of object through which memory is accessed: an array, a segment, or none. Each constant has its own methods,
 * so that the JIT knows the base's class in a kernel that holds the constant.
 *
 * <p>An array is a base only for elements of its own type, so all arrays of one call have the same kind. Kernels index
 * it directly, because wrapping it in a segment would allocate unless the JIT happened to prevent that.
 */
public enum BaseKind {
    /**
     * The library's own memory, which cannot be freed during a call. Offsets are addresses, and the base is ignored.
     * A loop takes what {@link #resolveBase} and {@link #resolveOffset} make of them.
     */
    RAW(0) {
        @Override
        public MemorySegment segment(Object base) {
            return AddressSpace.IS_REAL ? AddressSpace.segmentOf(0) : NATIVE_SEGMENT.cast(base);
        }
    },
    /** A user's native segment, whose arena may close at any moment. */
    NATIVE(0) {
        @Override
        public MemorySegment segment(Object base) {
            return NATIVE_SEGMENT.cast(base);
        }
    },
    /** A segment of any class, such as one that does not reveal its array, or whose array is of another type. */
    OPAQUE(0) {
        @Override
        public MemorySegment segment(Object base) {
            return (MemorySegment) base;
        }
    },
    BYTES(Byte.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((byte[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return ((byte[]) array)[index];
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((byte[]) array)[index] = (byte) bits;
        }
    },
    SHORTS(Short.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((short[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return ((short[]) array)[index];
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((short[]) array)[index] = (short) bits;
        }
    },
    INTS(Integer.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((int[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return ((int[]) array)[index];
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((int[]) array)[index] = (int) bits;
        }
    },
    LONGS(Long.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((long[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return ((long[]) array)[index];
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((long[]) array)[index] = bits;
        }
    },
    FLOATS(Float.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((float[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return Float.floatToRawIntBits(((float[]) array)[index]);
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
        }
    },
    DOUBLES(Double.BYTES) {
        @Override
        public MemorySegment segment(Object base) {
            return MemorySegment.ofArray((double[]) base);
        }

        @Override
        public long get(Object array, int index) {
            return Double.doubleToRawLongBits(((double[]) array)[index]);
        }

        @Override
        public void set(Object array, int index, long bits) {
            ((double[]) array)[index] = Double.longBitsToDouble(bits);
        }
    };

    private static final Class<? extends MemorySegment> NATIVE_SEGMENT = MemorySegment.NULL.getClass();

    private final int width;

    BaseKind(int width) {
        this.width = width;
    }

    /** Returns the base as a segment. For an array, that allocates. */
    public abstract MemorySegment segment(Object base);

    /** Returns the base that {@link #segment} needs. A loop would otherwise look an address up for each element. */
    public final Object resolveBase(Object base, long offset) {
        return AddressSpace.IS_REAL || this != RAW ? base : AddressSpace.segmentOf(offset);
    }

    /** Returns the offset in the resolved base. */
    public final long resolveOffset(long offset) {
        return AddressSpace.IS_REAL || this != RAW ? offset : AddressSpace.offsetOf(offset);
    }

    /** Returns the bits of an array's value, sign-extended. */
    public long get(Object array, int index) {
        throw new UnsupportedOperationException(this + " is no array");
    }

    public void set(Object array, int index, long bits) {
        throw new UnsupportedOperationException(this + " is no array");
    }

    /** Returns the bytes of one value of an array, or 0 if this is no array. */
    public final int width() {
        return width;
    }

    public final boolean isArray() {
        return width > 0;
    }

    /** Returns a small number for indexing tables. */
    @SuppressWarnings("EnumOrdinal")
    public final int index() {
        return ordinal();
    }

    /** Returns a new array of this kind. */
    public final Object newArray(int length) {
        return switch (this) {
            case BYTES -> new byte[length];
            case SHORTS -> new short[length];
            case INTS -> new int[length];
            case LONGS -> new long[length];
            case FLOATS -> new float[length];
            case DOUBLES -> new double[length];
            case RAW, NATIVE, OPAQUE -> throw new UnsupportedOperationException(this + " is no array");
        };
    }

    /** Returns the kind of an array of integers of 1, 2, 4 or 8 bytes. */
    public static BaseKind ofIntegers(long width) {
        return width == Byte.BYTES ? BYTES : width == Short.BYTES ? SHORTS : width == Integer.BYTES ? INTS : LONGS;
    }

    public static BaseKind ofArray(@Nullable Object array) {
        // A switch on types is slower until the JIT has inlined it.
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

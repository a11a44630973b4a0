package dev.collectives.internal.elastic;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns arrays of primitives into bytes and back. Numbers keep this machine's byte order. */
final class PrimitiveArrays {
    private static final int NULL_LENGTH = -1;

    private static final Map<Class<?>, ValueLayout> NUMBERS = Map.of(
            byte[].class, ValueLayout.JAVA_BYTE,
            char[].class, ValueLayout.JAVA_CHAR_UNALIGNED,
            short[].class, ValueLayout.JAVA_SHORT_UNALIGNED,
            int[].class, ValueLayout.JAVA_INT_UNALIGNED,
            long[].class, ValueLayout.JAVA_LONG_UNALIGNED,
            float[].class, ValueLayout.JAVA_FLOAT_UNALIGNED,
            double[].class, ValueLayout.JAVA_DOUBLE_UNALIGNED);

    private PrimitiveArrays() {}

    /** Returns whether the type is a one-dimensional array of numbers or chars. */
    static boolean holdsNumbers(Class<?> type) {
        return NUMBERS.containsKey(type);
    }

    /** Returns whether the type is an array of primitives, with any number of dimensions. */
    static boolean holdsPrimitives(Class<?> type) {
        return type.isArray() && (type.componentType().isPrimitive() || holdsPrimitives(type.componentType()));
    }

    static byte[] encodeNumbers(Object array) {
        ValueLayout element = element(array.getClass());
        byte[] bytes = new byte[Math.toIntExact(Array.getLength(array) * element.byteSize())];
        MemorySegment.copy(array, 0, MemorySegment.ofArray(bytes), element, 0, Array.getLength(array));
        return bytes;
    }

    static Object decodeNumbers(byte[] bytes, Class<?> type) {
        return readNumbers(ByteBuffer.wrap(bytes), type, (int)
                (bytes.length / element(type).byteSize()));
    }

    /** Writes each array as its length and then its elements, so rows may differ in length or be null. */
    static byte[] encodeNested(@Nullable Object array) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        write(array, out);
        return out.toByteArray();
    }

    static @Nullable Object decodeNested(byte[] bytes, Class<?> type) {
        return read(ByteBuffer.wrap(bytes), type);
    }

    private static void write(@Nullable Object array, ByteArrayOutputStream out) {
        int length = array == null ? NULL_LENGTH : Array.getLength(array);
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
        if (array instanceof Object[] rows) {
            for (Object row : rows) {
                write(row, out);
            }
        } else if (array instanceof boolean[] flags) {
            for (boolean flag : flags) {
                out.write(flag ? 1 : 0);
            }
        } else if (array != null) {
            out.writeBytes(encodeNumbers(array));
        }
    }

    private static @Nullable Object read(ByteBuffer in, Class<?> type) {
        int length = in.getInt();
        if (length == NULL_LENGTH) {
            return null;
        }
        if (holdsNumbers(type)) {
            return readNumbers(in, type, length);
        }
        Object array = Array.newInstance(type.componentType(), length);
        for (int i = 0; i < length; i++) {
            if (array instanceof boolean[] flags) {
                flags[i] = in.get() != 0;
            } else {
                Array.set(array, i, read(in, type.componentType()));
            }
        }
        return array;
    }

    private static Object readNumbers(ByteBuffer in, Class<?> type, int length) {
        ValueLayout element = element(type);
        Object array = Array.newInstance(type.componentType(), length);
        MemorySegment.copy(MemorySegment.ofBuffer(in), element, 0, array, 0, length);
        in.position(in.position() + (int) (length * element.byteSize()));
        return array;
    }

    private static ValueLayout element(Class<?> type) {
        return requireNonNull(NUMBERS.get(type));
    }
}

package dev.collectives.internal.elastic;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.group.ArgumentBinder;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes an elastic job's state. An array of numbers is copied as bytes, and anything else goes through the codec. */
final class StateCodec {
    private static final Map<Class<?>, ValueLayout> ELEMENTS = Map.of(
            byte[].class, ValueLayout.JAVA_BYTE,
            char[].class, ValueLayout.JAVA_CHAR_UNALIGNED,
            short[].class, ValueLayout.JAVA_SHORT_UNALIGNED,
            int[].class, ValueLayout.JAVA_INT_UNALIGNED,
            long[].class, ValueLayout.JAVA_LONG_UNALIGNED,
            float[].class, ValueLayout.JAVA_FLOAT_UNALIGNED,
            double[].class, ValueLayout.JAVA_DOUBLE_UNALIGNED);

    private StateCodec() {}

    static byte[] encode(@Nullable Object state, Class<?> type, ObjectCodec codec) {
        ValueLayout element = ELEMENTS.get(type);
        if (element == null) {
            return codec.encode(state, type);
        }
        Object array = ArgumentBinder.notNull(state, "state");
        byte[] bytes = new byte[Math.toIntExact(Array.getLength(array) * element.byteSize())];
        MemorySegment.copy(array, 0, MemorySegment.ofArray(bytes), element, 0, Array.getLength(array));
        return bytes;
    }

    @SuppressWarnings("unchecked") // Class.cast would refuse the box of a primitive type.
    static <S> @Nullable S decode(byte[] bytes, Class<S> type, ObjectCodec codec) {
        ValueLayout element = ELEMENTS.get(type);
        if (element == null) {
            return (S) codec.decode(bytes, type);
        }
        int length = (int) (bytes.length / element.byteSize());
        Object array = Array.newInstance(type.componentType(), length);
        MemorySegment.copy(MemorySegment.ofArray(bytes), element, 0, array, 0, length);
        return (S) array;
    }
}

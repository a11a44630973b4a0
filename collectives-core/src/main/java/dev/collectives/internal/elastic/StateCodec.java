package dev.collectives.internal.elastic;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.config.NoCodec;
import dev.collectives.internal.group.ArgumentBinder;
import org.jspecify.annotations.Nullable;

/**
 * Encodes an elastic job's state. An array of numbers is copied as bytes, and anything else goes through the world's
 * codec. A world without a codec also takes {@code boolean[]} and nested arrays of primitives.
 */
final class StateCodec<S> {
    private enum Encoding {
        NUMBERS,
        NESTED_ARRAYS,
        CODEC
    }

    private final Class<S> type;
    private final ObjectCodec codec;
    private final Encoding encoding;

    /** Throws {@link IllegalStateException} if the type needs a codec and the world has none. */
    StateCodec(Class<S> type, ObjectCodec codec) {
        this.type = type;
        this.codec = codec;
        if (PrimitiveArrays.holdsNumbers(type)) {
            encoding = Encoding.NUMBERS;
        } else if (!(codec instanceof NoCodec none)) {
            // This includes nested arrays, which ranks of earlier releases expect from the codec.
            encoding = Encoding.CODEC;
        } else if (PrimitiveArrays.holdsPrimitives(type)) {
            encoding = Encoding.NESTED_ARRAYS;
        } else {
            throw none.refusal();
        }
    }

    /** Returns the type's name for a call's signature. Ranks that encode it differently thereby get a mismatch. */
    String typeName() {
        return type.getTypeName() + (encoding == Encoding.NESTED_ARRAYS ? " without a codec" : "");
    }

    Class<S> type() {
        return type;
    }

    byte[] encode(@Nullable S state) {
        return switch (encoding) {
            case NUMBERS -> PrimitiveArrays.encodeNumbers(ArgumentBinder.notNull(state, "state"));
            case NESTED_ARRAYS -> PrimitiveArrays.encodeNested(state);
            case CODEC -> codec.encode(state, type);
        };
    }

    @SuppressWarnings("unchecked") // Class.cast would refuse the box of a primitive type.
    @Nullable
    S decode(byte[] bytes) {
        return (S)
                switch (encoding) {
                    case NUMBERS -> PrimitiveArrays.decodeNumbers(bytes, type);
                    case NESTED_ARRAYS -> PrimitiveArrays.decodeNested(bytes, type);
                    case CODEC -> codec.decode(bytes, type);
                };
    }
}

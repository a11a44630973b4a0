package dev.collectives.internal.config;

import dev.collectives.ObjectCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the codec of a world that has none.
 *
 * @param message says why there is none, and how to get one
 */
public record NoCodec(String message) implements ObjectCodec {
    public static final NoCodec INSTANCE = new NoCodec("This world has no ObjectCodec, so it cannot send objects. Pass"
            + " one to CollectiveWorld.Builder.codec, or add collectives-starter, which brings one for JSON.");

    @Override
    public byte[] encode(@Nullable Object value, Type type) {
        throw refusal();
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        throw refusal();
    }

    public IllegalStateException refusal() {
        return new IllegalStateException(message);
    }
}

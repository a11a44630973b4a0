package dev.collectives.internal.config;

import dev.collectives.ObjectCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Stands in for the codec of a world that has none, and says how to get one. */
public enum NoCodec implements ObjectCodec {
    INSTANCE;

    @Override
    public byte[] encode(@Nullable Object value, Type type) {
        throw refusal();
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        throw refusal();
    }

    public static IllegalStateException refusal() {
        return new IllegalStateException("This world has no ObjectCodec, so it cannot send objects. Pass one to"
                + " CollectiveWorld.Builder.codec, or add collectives-starter, which brings one for JSON.");
    }
}

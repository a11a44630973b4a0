package dev.collectives.internal.jobs;

import dev.collectives.ObjectCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Encodes a job's argument or result, which may have another type than the one that its reader wants. */
record JobValueCodec(ObjectCodec codec, Type wanted, String subject) implements ObjectCodec {

    @Override
    public byte[] encode(@Nullable Object value, Type type) {
        return value != null && codec instanceof ConvertingCodec converting
                ? converting.encodeAs(value, wanted, subject)
                : codec.encode(value, type);
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        return codec.decode(bytes, type);
    }
}

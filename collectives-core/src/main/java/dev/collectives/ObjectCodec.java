package dev.collectives;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Turns objects into bytes for {@link ObjectCollectives}. Declare a bean of this type to replace JSON. */
public interface ObjectCodec {

    byte[] encode(@Nullable Object value, Type type);

    @Nullable
    Object decode(byte[] bytes, Type type);
}

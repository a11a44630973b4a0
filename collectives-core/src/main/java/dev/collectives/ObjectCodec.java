package dev.collectives;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns objects into bytes and back, for {@link ObjectCollectives}, elastic state and jobs. The starter uses JSON
 * unless the application declares a bean of this type. Without the starter there is no default: pass one to {@link
 * CollectiveWorld.Builder#codec}.
 */
public interface ObjectCodec {

    byte[] encode(@Nullable Object value, Type type);

    @Nullable
    Object decode(byte[] bytes, Type type);
}

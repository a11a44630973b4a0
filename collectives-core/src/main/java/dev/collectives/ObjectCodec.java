package dev.collectives;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns objects into bytes and back, for {@link ObjectCollectives}, elastic state and jobs. The starter uses JSON
 * unless the application declares a bean of this type. Without the starter there is no default: pass one to {@link
 * CollectiveWorld.Builder#codec}.
 *
 * <p>The library trusts a codec to deliver an equal copy or to throw. The JSON codec reads back all that it writes, and
 * throws {@link IllegalArgumentException} with the path and class of the first thing that differs.
 */
public interface ObjectCodec {

    /** Encodes a value of the declared type. It should throw if {@link #decode} would not give an equal one. */
    byte[] encode(@Nullable Object value, Type type);

    /** Decodes what any rank has encoded. It should make no class that the type does not allow. */
    @Nullable
    Object decode(byte[] bytes, Type type);
}

package dev.collectives.internal.json;

import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectWriter;

/**
 * Writes a value, reads it back as a receiver would, and compares the two. No look at the classes alone could tell what
 * their constructors, accessors and annotations do to a value.
 */
final class RoundTrip {
    private RoundTrip() {}

    /** Throws {@link IllegalArgumentException} with the path of the first thing that would not arrive as it is. */
    static byte[] write(@Nullable Object value, Type type) {
        try {
            byte[] json = writerFor(type).writeValueAsBytes(value);
            Difference difference = compare(value, json, type);
            if (difference != null) {
                throw Refusal.of(type, difference);
            }
            return json;
        } catch (JacksonException e) {
            throw Refusal.of(type, e);
        } catch (StackOverflowError e) {
            throw Refusal.tooDeep(type);
        }
    }

    /** Returns how the copy that the JSON gives differs from the value. */
    static @Nullable Difference compare(@Nullable Object value, byte[] json, Type type) {
        Object copy = Json.MAPPER.readValue(json, Json.MAPPER.constructType(type));
        if (new Comparison().compare(value, copy) == null) {
            return null;
        }
        // Writing has called the value's getters, which may fill caches. The copy gets the same chance.
        writerFor(type).writeValue(OutputStream.nullOutputStream(), copy);
        return new Comparison().compare(value, copy);
    }

    /** Writes by the declared type, so that the elements of a generic collection keep their type information. */
    private static ObjectWriter writerFor(Type type) {
        return Json.MAPPER.writerFor(Json.MAPPER.constructType(type));
    }
}

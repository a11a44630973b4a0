package dev.collectives.internal.jobs;

import dev.collectives.ObjectCodec;
import java.lang.reflect.Type;

/** A codec that can tell what is lost when a value is read as another type, such as a map as a record. */
public interface ConvertingCodec extends ObjectCodec {

    /**
     * Encodes a value of any type, to be decoded as {@code wanted}. It logs the fields that {@code wanted} lacks.
     *
     * @param subject says in the log whose value it is
     * @throws IllegalArgumentException if anything else would be lost
     */
    byte[] encodeAs(Object value, Type wanted, String subject);
}

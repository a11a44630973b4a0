package dev.collectives.internal.json;

import dev.collectives.ObjectCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Encodes objects as JSON. It builds only the type that the caller names, so a peer cannot choose a class. */
public final class JsonCodec implements ObjectCodec {

    @Override
    public byte[] encode(@Nullable Object value, Type type) {
        // Write by the declared type, so that the elements of a generic collection keep their type information.
        return Jackson.MAPPER.writerFor(Jackson.MAPPER.constructType(type)).writeValueAsBytes(value);
    }

    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        return Jackson.MAPPER.readValue(bytes, Jackson.MAPPER.constructType(type));
    }

    /** Creates the mapper on first use, because Jackson is slow to start and most applications never send objects. */
    private static final class Jackson {
        /** Lifts Jackson's length limits, so that every rank can read whatever one could write. */
        static final StreamReadConstraints ANY_LENGTH = StreamReadConstraints.builder()
                .maxStringLength(Integer.MAX_VALUE)
                .maxNameLength(Integer.MAX_VALUE)
                .maxNumberLength(Integer.MAX_VALUE)
                .build();

        static final JsonMapper MAPPER = JsonMapper.builder(
                        JsonFactory.builder().streamReadConstraints(ANY_LENGTH).build())
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
    }
}

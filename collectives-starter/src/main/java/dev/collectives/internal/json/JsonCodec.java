package dev.collectives.internal.json;

import dev.collectives.internal.jobs.ConvertingCodec;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Encodes objects as JSON, and refuses those that would not arrive as they are. It builds only the classes that the
 * caller's type allows, so a peer cannot choose one.
 */
public final class JsonCodec implements ConvertingCodec {
    private static final Logger LOG = LoggerFactory.getLogger(JsonCodec.class);

    /** The names may come from outside the application, so only this many are remembered. */
    private static final int MAX_REPORTED = 1000;

    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    @Override
    public byte[] encode(@Nullable Object value, Type type) {
        return RoundTrip.write(value, type);
    }

    @Override
    public byte[] encodeAs(Object value, Type wanted, String subject) {
        UnknownFields unknown = new UnknownFields();
        byte[] json = Conversion.write(value, wanted, unknown);
        if (!unknown.names().isEmpty()) {
            remember(unknown.names());
            LOG.warn("{} has fields that its type lacks, and they are ignored: {}", subject, unknown.names());
        }
        return json;
    }

    /** Warns of each unknown field once. A rank that runs another version of the application may send it often. */
    @Override
    public @Nullable Object decode(byte[] bytes, Type type) {
        UnknownFields unknown = new UnknownFields();
        Object value = unknown.readerFor(type).readValue(bytes);
        if (remember(unknown.names())) {
            LOG.warn("A received object has fields that its type lacks, and they are ignored: {}", unknown.names());
        }
        return value;
    }

    /** Returns whether any of the names is new. */
    private boolean remember(Set<String> names) {
        return reported.size() < MAX_REPORTED && reported.addAll(names);
    }
}

package dev.collectives.internal.json;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Compares objects whose fields cannot be read, which are mostly those of the JDK. */
final class OpaqueValues {
    private OpaqueValues() {}

    /** Returns what a holder of other objects holds, or null if the value is no such holder. */
    static @Nullable List<?> contents(Object value) {
        return switch (value) {
            case Optional<?> optional -> optional.stream().toList();
            case AtomicReference<?> reference -> Arrays.asList(new Object[] {reference.get()});
            case Map.Entry<?, ?> entry -> Arrays.asList(entry.getKey(), entry.getValue());
            case Throwable thrown -> Arrays.asList(thrown.getMessage(), thrown.getCause(), thrown.getSuppressed());
            default -> null;
        };
    }

    static boolean areAlike(Object sent, Object copy) {
        if (isText(sent)) {
            return sent.toString().equals(copy.toString());
        }
        if (Fields.of(sent).definesEquals()) {
            return sent.equals(copy);
        }
        List<Object> form = serialForm(sent);
        return form != null && form.equals(serialForm(copy));
    }

    /** Returns a hash that is equal for values that {@link #areAlike}. */
    static int hash(Object value) {
        if (isText(value)) {
            return value.toString().hashCode();
        }
        if (Fields.of(value).definesEquals()) {
            return value.hashCode();
        }
        return Objects.hashCode(serialForm(value));
    }

    /** A URL's own {@code equals} would look up its host, and a builder's serial form has its spare capacity. */
    private static boolean isText(Object value) {
        return value instanceof CharSequence || value instanceof URL;
    }

    /**
     * Shows the state of a class without {@code equals}, such as a pattern or a lock. The bytes are never read or sent.
     * Parts that are not serializable, such as a comparator's lambda, are listed beside them.
     *
     * @return null if the class refuses to be written
     */
    private static @Nullable List<Object> serialForm(Object value) {
        List<Object> form = new ArrayList<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new SerializableParts(bytes, form)) {
            out.writeObject(value);
        } catch (IOException e) {
            return null;
        }
        form.add(ByteBuffer.wrap(bytes.toByteArray()));
        return form;
    }

    private static final class SerializableParts extends ObjectOutputStream {
        private final List<Object> others;

        SerializableParts(OutputStream out, List<Object> others) throws IOException {
            super(out);
            this.others = others;
            enableReplaceObject(true);
        }

        @Override
        protected @Nullable Object replaceObject(Object part) {
            if (part instanceof Serializable) {
                return part;
            }
            others.add(part);
            return null;
        }
    }
}

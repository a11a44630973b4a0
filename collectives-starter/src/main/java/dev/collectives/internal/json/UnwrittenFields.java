package dev.collectives.internal.json;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.POJONode;

/** Searches one value for a field that its JSON lacks. Unlike a round trip, it takes classes that cannot be read. */
final class UnwrittenFields {
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    @Nullable
    Difference find(@Nullable Object value) {
        if (value == null || value instanceof Enum || !seen.add(value)) {
            return null;
        }
        return switch (value) {
            case Object[] array -> inElements(Arrays.asList(array));
            case Collection<?> elements -> inElements(elements);
            case Map<?, ?> map -> inEntries(map.entrySet());
            case ObjectNode object -> inEntries(object.properties());
            case POJONode holder -> find(holder.getPojo());
            case JsonNode node -> inElements(node.values());
            default -> {
                List<?> contents = OpaqueValues.contents(value);
                yield contents == null ? inFields(value) : inElements(contents);
            }
        };
    }

    private @Nullable Difference inElements(Collection<?> elements) {
        int index = 0;
        for (Object element : elements) {
            Difference difference = find(element);
            if (difference != null) {
                return difference.within("[" + index + "]", 0);
            }
            index++;
        }
        return null;
    }

    private @Nullable Difference inEntries(Set<? extends Map.Entry<?, ?>> entries) {
        for (Map.Entry<?, ?> entry : entries) {
            Difference difference = find(entry.getValue());
            if (difference != null) {
                return difference.within("[" + entry.getKey() + "]", 0);
            }
        }
        return null;
    }

    private @Nullable Difference inFields(Object value) {
        List<Field> state = Fields.of(value).state();
        if (state.isEmpty() || JsonProperties.of(value.getClass()).hasOwnForm()) {
            return null;
        }
        for (Field field : state) {
            if (!field.isSynthetic() && !isWritten(field, value)) {
                return unlessRestored(field, value);
            }
        }
        for (Field field : state) {
            Difference difference = field.isSynthetic() ? null : find(Fields.read(field, value));
            if (difference != null) {
                return difference.within("." + field.getName(), 0);
            }
        }
        return null;
    }

    /** A getter may have another name than the field that it returns. */
    private static boolean isWritten(Field field, Object owner) {
        JsonProperties properties = JsonProperties.of(owner.getClass());
        if (properties.include(field)) {
            return true;
        }
        for (AnnotatedMember getter : properties.otherGetters()) {
            getter.fixAccess(true);
            if (Objects.equals(getter.getValue(owner), Fields.read(field, owner))) {
                return true;
            }
        }
        return false;
    }

    /** Nothing is lost if the class's own constructor and setters restore the field from the JSON. */
    private static @Nullable Difference unlessRestored(Field field, Object owner) {
        try {
            return RoundTrip.compare(owner, Json.MAPPER.writeValueAsBytes(owner), owner.getClass());
        } catch (JacksonException unreadable) {
            return new Difference("would be lost. A field needs a getter, or transient if it need not arrive")
                    .within("." + field.getName(), 0);
        }
    }
}

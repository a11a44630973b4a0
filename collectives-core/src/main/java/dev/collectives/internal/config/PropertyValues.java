package dev.collectives.internal.config;

import dev.collectives.internal.config.Property.Section;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text that the user gave for each property. A getter falls back on the default where the text is missing or blank,
 * and throws {@link InvalidPropertyException} where it is not of the getter's type.
 */
public final class PropertyValues {
    private final Map<Property, String> given = new EnumMap<>(Property.class);
    private final Map<Section, LinkedHashMap<String, String>> sections = new EnumMap<>(Section.class);

    public PropertyValues copy() {
        PropertyValues copy = new PropertyValues();
        copy.given.putAll(given);
        sections.forEach((section, entries) -> copy.sections.put(section, new LinkedHashMap<>(entries)));
        return copy;
    }

    /** Sets a property to the value's text, or unsets it for null. */
    public PropertyValues set(Property property, @Nullable Object value) {
        given.compute(
                property, (_, _) -> value == null ? null : value.toString().strip());
        return this;
    }

    /** Sets one key of a section. It takes precedence over those set before, however they were spelled. */
    public PropertyValues set(Section section, String key, String value) {
        sections.computeIfAbsent(section, _ -> new LinkedHashMap<>()).putFirst(key, value);
        return this;
    }

    /** Returns the text as it was given, which may be empty, or null if none was. */
    @Nullable
    String given(Property property) {
        return given.get(property);
    }

    public String text(Property property) {
        String text = given.getOrDefault(property, "");
        return text.isEmpty() ? property.defaultText() : text;
    }

    public boolean isSet(Property property) {
        return !given.getOrDefault(property, "").isEmpty();
    }

    public boolean isDefault(Property property) {
        return text(property).equals(property.defaultText());
    }

    /** Returns a section's entries in order of precedence. */
    Map<String, String> entries(Section section) {
        return sections.getOrDefault(section, new LinkedHashMap<>());
    }

    public List<String> list(Property property) {
        return Stream.of(text(property).split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }

    public boolean flag(Property property) {
        return switch (text(property).toLowerCase(Locale.ROOT)) {
            case "true", "on", "yes", "1" -> true;
            case "false", "off", "no", "0" -> false;
            default -> throw refusal(property, "true or false");
        };
    }

    public int integer(Property property) {
        try {
            return Integer.parseInt(text(property));
        } catch (NumberFormatException e) {
            throw refusal(property, "a whole number");
        }
    }

    public @Nullable Integer integerOrNull(Property property) {
        return text(property).isEmpty() ? null : integer(property);
    }

    public Duration duration(Property property) {
        return parse(property, Quantities::duration, "a time, such as 30s or 5m");
    }

    public long bytes(Property property) {
        return parse(property, Quantities::bytes, "a size, such as 64MB");
    }

    @Nullable
    Path pathOrNull(Property property) {
        try {
            return text(property).isEmpty() ? null : Path.of(text(property));
        } catch (InvalidPathException e) {
            throw refusal(property, "a path");
        }
    }

    /** Refuses the property's value unless it is valid. {@code expected} completes the sentence "Set it to". */
    public void check(Property property, boolean isValid, String expected) {
        if (!isValid) {
            throw refusal(property, expected);
        }
    }

    InvalidPropertyException refusal(Property property, String expected) {
        return InvalidPropertyException.of(property.key(), given.getOrDefault(property, text(property)), expected);
    }

    private <T> T parse(Property property, Function<String, Optional<T>> parser, String expected) {
        return parser.apply(text(property)).orElseThrow(() -> refusal(property, expected));
    }
}

package dev.collectives.internal.config;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code collectives.groups}. Throws {@link InvalidPropertyException}.
 *
 * <p>The keys are read flat because a group may have no properties at all, which Spring cannot bind to an object.
 */
public final class NamedGroups {
    private static final Pattern KEY = Pattern.compile(
            "(?<name>.+?)(?:\\.(?<splitBy>split[-_.]?by)|\\.(?<color>color))?", Pattern.CASE_INSENSITIVE);

    private NamedGroups() {}

    /**
     * Returns the groups that the properties define, by name.
     *
     * @param properties by their names below {@code collectives.groups}, those that take precedence first
     */
    public static Map<String, Grouping> of(Map<String, String> properties) {
        Map<String, Definition> definitions = new HashMap<>();
        properties.forEach((key, value) -> {
            Matcher parts = KEY.matcher(key);
            if (!parts.matches()) {
                throw unknown(key, value);
            }
            // A variable can spell neither dashes nor case, so it must find the group of a file without them.
            String name = parts.group("name").replace('.', '-');
            Definition definition = definitions.computeIfAbsent(
                    name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT), _ -> new Definition());
            definition.name = name;
            if (parts.group("splitBy") != null) {
                definition.splitBy = definition.splitBy == null ? value.strip() : definition.splitBy;
            } else if (parts.group("color") != null) {
                definition.color = definition.color == null ? value.strip() : definition.color;
            } else if (!value.isBlank()) {
                throw unknown(key, value);
            }
        });
        Map<String, Grouping> groups = new TreeMap<>();
        definitions.values().forEach(group -> groups.put(group.name, new Grouping(group.by(), group.color())));
        return groups;
    }

    private static InvalidPropertyException unknown(String key, String value) {
        return new InvalidPropertyException(
                "collectives.groups.%s=%s is not a setting of a group.".formatted(key, value),
                "Set collectives.groups.<name>.split-by or collectives.groups.<name>.color.");
    }

    private static final class Definition {
        /** As the source of least precedence spells it, which is the file that declares the group. */
        String name = "";

        @Nullable
        String splitBy;

        @Nullable
        String color;

        Grouping.By by() {
            return switch (splitBy == null ? "" : splitBy.toLowerCase(Locale.ROOT)) {
                case "" -> Grouping.By.COLOR;
                case "host" -> Grouping.By.HOST;
                case "socket" -> Grouping.By.SOCKET;
                default -> throw InvalidPropertyException.of("groups." + name + ".split-by", splitBy, "host or socket");
            };
        }

        int color() {
            if (color == null || color.isEmpty()) {
                return 0;
            }
            if (!color.matches("\\d{1,10}") || Long.parseLong(color) > Integer.MAX_VALUE) {
                throw InvalidPropertyException.of(
                        "groups." + name + ".color", color, "a whole number from 0 to " + Integer.MAX_VALUE);
            }
            return Integer.parseInt(color);
        }
    }
}

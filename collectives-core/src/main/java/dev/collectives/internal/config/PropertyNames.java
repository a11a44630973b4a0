package dev.collectives.internal.config;

import dev.collectives.internal.config.Property.Section;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Finds a property by any spelling that Spring Boot accepts: with dashes, in camel case, or as a variable. */
public final class PropertyNames {
    private static final String PREFIX = Property.PREFIX + ".";

    private PropertyNames() {}

    /** Sets the property of that name, or throws {@link InvalidPropertyException} if there is none. */
    public static void set(PropertyValues values, String name, String value) {
        if (!trySet(values, name.strip(), value)) {
            throw new InvalidPropertyException(
                    "There is no property '%s'.".formatted(name),
                    "Use a name from docs/configuration.md, such as collectives.timeout.");
        }
    }

    /** Ignores unknown variables, because Kubernetes defines some with this prefix for a service of that name. */
    public static void setFromVariables(PropertyValues values, Map<String, String> variables) {
        new TreeMap<>(variables)
                .forEach((name, value) ->
                        trySet(values, name.toLowerCase(Locale.ROOT).replace('_', '.'), value));
    }

    /** Sets those system properties that have the prefix, or throws {@link InvalidPropertyException} for an unknown one. */
    public static void setFromSystemProperties(PropertyValues values, Map<String, String> properties) {
        new TreeMap<>(properties).forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                set(values, name, value);
            }
        });
    }

    private static boolean trySet(PropertyValues values, String name, String value) {
        if (!name.startsWith(PREFIX)) {
            return false;
        }
        String key = name.substring(PREFIX.length());
        for (Section section : Section.values()) {
            if (key.startsWith(section.key() + ".")) {
                values.set(section, key.substring(section.key().length() + 1), value);
                return true;
            }
        }
        String wanted = withoutSeparators(key);
        for (Property property : Property.values()) {
            if (withoutSeparators(property.key()).equalsIgnoreCase(wanted)) {
                values.set(property, value);
                return true;
            }
        }
        return false;
    }

    private static String withoutSeparators(String key) {
        return key.replace(".", "").replace("-", "").replace("_", "");
    }
}

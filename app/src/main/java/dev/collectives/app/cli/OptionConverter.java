package dev.collectives.app.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Converts option values, for the parser and for Spring Shell. Arrays are comma-separated, and enums ignore case. */
@Component
public final class OptionConverter extends DefaultConversionService {
    OptionConverter() {
        ApplicationConversionService.addApplicationConverters(this);
        addConverter(String.class, Path.class, Path::of);
    }

    /** Throws a usage error that names the expected form if the value does not convert. */
    void check(String name, String value, Class<?> type) {
        if (value.isBlank()) {
            throw CommandException.wrongUsage("%s needs %s".formatted(name, describe(type)));
        }
        if (type.isArray()) {
            for (String element : value.split(",", -1)) {
                check(name, element.strip(), type.componentType());
            }
            return;
        }
        try {
            convert(value, type);
        } catch (ConversionException e) {
            throw CommandException.wrongUsage("%s needs %s, not '%s'".formatted(name, describe(type), value)
                    + SpellingSuggester.suggest(value.toLowerCase(Locale.ROOT), constants(type))
                            .map(". "::concat)
                            .orElse(""));
        }
    }

    /** Returns an enum's constants as a command line spells them, or an empty list for any other type. */
    public static List<String> constants(Class<?> type) {
        return Stream.ofNullable(type.getEnumConstants())
                .flatMap(Stream::of)
                .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
                .toList();
    }

    private static String describe(Class<?> type) {
        if (type.isArray()) {
            return describe(type.componentType());
        } else if (type.isEnum()) {
            return "one of " + String.join(", ", constants(type));
        } else if (type == int.class || type == long.class || type == Integer.class || type == Long.class) {
            return "a whole number";
        } else if (type == DataSize.class) {
            return "a size such as 1024, 64KB or 16MB";
        }
        return type == boolean.class ? "true or false" : "a value";
    }
}

package dev.collectives.internal.config;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times and sizes in Spring Boot's notation, so that a value means the same with and without the starter. */
final class Quantities {
    private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("([+-]?\\d{1,19}) *([a-z]*)");
    private static final List<String> SIZE_UNITS = List.of("b", "kb", "mb", "gb", "tb");
    private static final Map<String, ChronoUnit> TIME_UNITS = Map.of(
            "ns", ChronoUnit.NANOS,
            "us", ChronoUnit.MICROS,
            "ms", ChronoUnit.MILLIS,
            "", ChronoUnit.MILLIS,
            "s", ChronoUnit.SECONDS,
            "m", ChronoUnit.MINUTES,
            "h", ChronoUnit.HOURS,
            "d", ChronoUnit.DAYS);

    private Quantities() {}

    /** Reads {@code 30s}, {@code PT30S}, or a number of milliseconds. Returns empty for anything else. */
    static Optional<Duration> duration(String text) {
        Matcher parts = AMOUNT_AND_UNIT.matcher(text.toLowerCase(Locale.ROOT));
        try {
            return parts.matches()
                    ? Optional.ofNullable(TIME_UNITS.get(parts.group(2)))
                            .map(unit -> Duration.of(Long.parseLong(parts.group(1)), unit))
                    : Optional.of(Duration.parse(text));
        } catch (DateTimeParseException | ArithmeticException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** Reads {@code 64KB}, where a kilobyte is 1,024 bytes, or a number of bytes. Returns empty for anything else. */
    static Optional<Long> bytes(String text) {
        Matcher parts = AMOUNT_AND_UNIT.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        int power = parts.group(2).isEmpty() ? 0 : SIZE_UNITS.indexOf(parts.group(2));
        try {
            return power < 0
                    ? Optional.empty()
                    : Optional.of(Math.multiplyExact(Long.parseLong(parts.group(1)), 1L << (10 * power)));
        } catch (ArithmeticException | NumberFormatException e) {
            return Optional.empty();
        }
    }
}

package dev.collectives.internal.json;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Type;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;

/** Words the refusal of a value. The text goes to all ranks and their logs, so it is short. */
final class Refusal {
    private static final int MAX_PART = 120;
    private static final String TOO_DEEP = "is part of a cycle, or is nested too deeply";

    private Refusal() {}

    static IllegalArgumentException of(Type type, Difference difference) {
        return new IllegalArgumentException(message(type, difference.path(), difference.problem()));
    }

    static IllegalArgumentException of(Type type, JacksonException cause) {
        String path = cause.getPath().stream()
                .map(step ->
                        step.getPropertyName() == null ? "[" + step.getIndex() + "]" : "." + step.getPropertyName())
                .collect(joining());
        String problem = cause instanceof StreamConstraintsException
                ? TOO_DEEP
                : "does not pass through JSON: " + cause.getOriginalMessage();
        return new IllegalArgumentException(message(type, path, problem), cause);
    }

    static IllegalArgumentException tooDeep(Type type) {
        return new IllegalArgumentException(message(type, "", TOO_DEEP));
    }

    /** Makes a name or a path fit into one line. */
    static String shorten(String text) {
        String ends = text.length() <= MAX_PART
                ? text
                : text.substring(0, MAX_PART / 2) + "…" + text.substring(text.length() - MAX_PART / 2);
        return ends.replaceAll("\\p{Cntrl}", "?");
    }

    private static String message(Type type, String path, String problem) {
        return Json.MAPPER.constructType(type).getRawClass().getSimpleName() + shorten(path) + " " + problem;
    }
}

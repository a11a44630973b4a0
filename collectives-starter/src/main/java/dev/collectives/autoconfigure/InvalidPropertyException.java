package dev.collectives.autoconfigure;

import org.jspecify.annotations.Nullable;

/** A property is missing, or has a value that cannot work. */
final class InvalidPropertyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;

    InvalidPropertyException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /**
     * Returns the exception for an invalid value.
     *
     * @param expected completes "Set it to"
     */
    static InvalidPropertyException of(String property, @Nullable Object value, String expected) {
        String name = CollectivesProperties.PREFIX + "." + property;
        return new InvalidPropertyException(
                "'%s' is not a valid %s.".formatted(value, name), "Set %s to %s.".formatted(name, expected));
    }

    String problem() {
        return problem;
    }

    String fix() {
        return fix;
    }
}

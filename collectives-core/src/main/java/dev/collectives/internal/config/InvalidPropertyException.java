package dev.collectives.internal.config;

import org.jspecify.annotations.Nullable;

/** A property is unknown or missing, or has a value that cannot work. */
public final class InvalidPropertyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;

    public InvalidPropertyException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    /**
     * Returns the refusal of one value.
     *
     * @param key the property's name without the prefix
     * @param expected completes the sentence "Set it to"
     */
    public static InvalidPropertyException of(String key, @Nullable Object value, String expected) {
        String name = Property.PREFIX + "." + key;
        return new InvalidPropertyException(
                "'%s' is not a valid %s.".formatted(value, name), "Set %s to %s.".formatted(name, expected));
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}

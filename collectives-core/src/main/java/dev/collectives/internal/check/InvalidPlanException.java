package dev.collectives.internal.check;

/** Thrown when a plan breaks a rule, deadlocks or computes a wrong result. */
public final class InvalidPlanException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidPlanException(String message) {
        super(message);
    }
}

package dev.collectives.internal.check;

/** Thrown when a plan breaks a rule, deadlocks or computes a wrong result. */
public final class PlanFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    public PlanFault(String message) {
        super(message);
    }
}

package dev.collectives.internal.check;

/** Something is wrong with a plan. */
public final class PlanFault extends RuntimeException {
    private static final long serialVersionUID = 1;

    public PlanFault(String message) {
        super(message);
    }
}

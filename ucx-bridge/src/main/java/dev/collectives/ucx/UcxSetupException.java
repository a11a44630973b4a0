package dev.collectives.ucx;

/** UCX cannot start, for a reason that the user can fix. */
public final class UcxSetupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;

    public UcxSetupException(String problem, String fix) {
        super(problem + " " + fix);
        this.problem = problem;
        this.fix = fix;
    }

    public String problem() {
        return problem;
    }

    public String fix() {
        return fix;
    }
}

package dev.collectives.plan;

/**
 * A collective algorithm, written as pure functions that do no I/O. A planner that the application adds (with Spring, a
 * bean of this type) competes on cost with the built-in algorithms, and must be present on every rank. Prove it with
 * {@code dev.collectives.test.PlanChecker}.
 */
public interface Planner {

    /**
     * Returns the name by which {@code collectives.algorithm.<operation>} forces this algorithm. Ranks compare planners
     * by name.
     */
    String name();

    boolean appliesTo(Problem problem);

    /** Returns the cost of the plans. It is called only for problems that this planner applies to. */
    Cost cost(Problem problem);

    /** Returns one rank's plan. It is called only for problems that this planner applies to. */
    Plan plan(Problem problem, int rank);
}

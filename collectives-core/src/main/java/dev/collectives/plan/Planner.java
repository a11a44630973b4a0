package dev.collectives.plan;

/**
 * An algorithm: pure functions that do no I/O. A bean of this type competes on cost with the built-in algorithms, and must
 * be present on every rank. Prove it with {@code dev.collectives.test.PlanChecker}.
 */
public interface Planner {

    /** The name by which {@code collectives.algorithm.<operation>} forces it. Ranks compare planners by name. */
    String name();

    boolean appliesTo(Problem problem);

    /** Asked only of problems that it applies to. */
    Cost cost(Problem problem);

    /** Asked only of problems that it applies to. */
    Plan plan(Problem problem, int rank);
}

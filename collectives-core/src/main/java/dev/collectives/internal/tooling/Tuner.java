package dev.collectives.internal.tooling;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Lets a tool run a group's algorithms one at a time, so that it can time them for a {@link ProfileBuilder}. All ranks
 * get the same algorithms, and must call them in the same order.
 */
public final class Tuner {
    private final CollectiveTemplate group;
    private final TuningHooks hooks;

    /** The template must be one that this library has created. */
    public Tuner(CollectiveTemplate group) {
        this.group = group;
        hooks = new TuningHooks(group);
    }

    /**
     * Returns, by the label of each algorithm that competes for an operation, a view of the group that forces it.
     * Algorithms whose plans are equal on all ranks share one view, so that they need to be timed only once.
     */
    public Map<String, CollectiveTemplate> algorithms(Operation operation) {
        Problem problem = hooks.problem(operation);
        Map<Object, CollectiveTemplate> byPlans = new HashMap<>();
        Map<String, CollectiveTemplate> byLabel = new LinkedHashMap<>();
        for (Planner planner : hooks.planners(operation)) {
            Object plans = IntStream.range(0, problem.size())
                    .mapToObj(rank -> planner.plan(problem, rank))
                    .map(plan -> List.of(
                            plan.blocks(),
                            plan.phases().stream().map(Plan.Phase::steps).toList()))
                    .toList();
            byLabel.put(
                    AlgorithmCatalog.label(planner),
                    byPlans.computeIfAbsent(plans, _ -> hooks.forcing(operation, planner)));
        }
        return byLabel;
    }

    /**
     * Returns a view that forces an operation's first algorithm. On two ranks, that sends at most one message each way,
     * whereas the user's choice might send more.
     */
    public CollectiveTemplate simplest(Operation operation) {
        return hooks.forcing(operation, hooks.planners(operation).getFirst());
    }

    /** Returns the label of the algorithm that the profile selects, even if another is forced. */
    public String chosen(Operation operation, long bytes) {
        return AlgorithmCatalog.label(hooks.chosen(operation, bytes));
    }

    /** Returns the rank with which rank 0 should time the link: one on another host, if the group has several. */
    public int linkPartner() {
        Problem problem = hooks.problem(Operation.BARRIER);
        GroupShape shape = problem.shape();
        return IntStream.range(1, problem.size())
                .filter(rank -> shape.host(rank) > 0)
                .findFirst()
                .orElse(1);
    }

    /**
     * Returns the times that rank 0 passes, with the kind of its link to the {@link #linkPartner}. All ranks must call
     * this, after those two have exchanged data.
     */
    public ProfileBuilder.LinkTimes shareLinkTimes(
            double barrierNanos, double nanosPerByte, double nanosPerByteCopied) {
        List<LinkKind> kinds = List.of(LinkKind.values());
        int kind = group.rank() == 0 ? kinds.indexOf(hooks.linkKind(linkPartner())) : 0;
        double[] shared = {kind, barrierNanos, nanosPerByte, nanosPerByteCopied};
        group.broadcast(shared, 0);
        return new ProfileBuilder.LinkTimes(kinds.get((int) shared[0]), shared[1], shared[2], shared[3]);
    }
}

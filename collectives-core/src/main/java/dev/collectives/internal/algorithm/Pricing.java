package dev.collectives.internal.algorithm;

import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Curve;
import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.Line;
import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.internal.cost.Profile;
import dev.collectives.plan.Cost;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Turns algorithms' costs into times for one group, from nothing but what all its ranks know.
 *
 * @param sharedMemory whether the ranks of each host have that link
 * @param segments the sizes, in bytes, that a long call may be cut into
 */
public record Pricing(Profile profile, boolean sharedMemory, List<Integer> segments) {
    /** An algorithm, run on so many bytes at a time. */
    public record Candidate(Planner planner, int segmentBytes, Estimate estimate) {}

    public Profile.Setting setting(GroupShape shape) {
        return new Profile.Setting(shape.size(), shape.hostCount(), sharedMemory);
    }

    /** The algorithm with each segment size, for the call sizes at which that one suits it best. */
    List<Candidate> candidates(Planner planner, Problem problem) {
        Collective collective = Collective.of(problem.operation());
        String label = Catalog.label(planner);
        int shares = collective.isVector() ? 1 : problem.size();
        Estimate whole = whole(planner, problem, shares);
        List<Candidate> cuts = segments.stream()
                .map(segment -> new Candidate(
                        planner, segment, whole.map(time -> time.repeatedEvery(Math.max(1, segment / shares)))))
                .toList();
        Optional<Curve> measured = profile.measured(setting(problem.shape()), collective.label(), label);
        return new LowerEnvelope<>(cuts, Candidate::estimate)
                .ranges().stream()
                        .map(range -> new Candidate(
                                planner,
                                range.winner().segmentBytes,
                                measured.map(time -> Estimate.sum(label, Estimate.of("as measured", time)))
                                        .orElse(range.winner().estimate)
                                        .within(range.from(), range.to())))
                        .toList();
    }

    private Estimate whole(Planner planner, Problem problem, int shares) {
        CostModel local = sharedMemory ? profile.sharedMemory() : profile.network();
        List<Estimate> parts = new ArrayList<>();
        Cost cost;
        if (planner instanceof Hierarchical levels) {
            Cost within = levels.costWithinHosts(problem);
            Cost between = levels.costBetweenHosts(problem);
            cost = within.plus(between);
            parts.addAll(List.of(
                    local.estimate("within hosts", within), profile.network().estimate("between hosts", between)));
        } else {
            // Any rank of a host may be using its network at once.
            cost = planner.cost(problem);
            CostModel link = problem.shape().hostCount() == 1
                    ? local
                    : profile.network().sharedBy(Hosts.of(problem).largest());
            parts.addAll(link.estimate("", cost).parts());
        }
        long cached = Math.max(1, profile.transfers().cacheBytes() / shares);
        double spill = profile.transfers().perByteSpilled() * cost.moved();
        parts.add(Estimate.of(
                "cache misses", Curve.of(0, 0).beyond(cached, new Line(-spill * (double) cached, spill))));
        return Estimate.sum(Catalog.label(planner), parts);
    }
}

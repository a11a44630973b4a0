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
 * Turns the costs of algorithms into estimated times for one group. It uses only what all ranks know, so they all get
 * the same estimates.
 *
 * @param sharedMemory whether the ranks of each host communicate through shared memory
 * @param segments the segment sizes, in bytes, that a long call may be cut into
 */
public record CostEstimator(Profile profile, boolean sharedMemory, List<Integer> segments) {
    /** An algorithm with a segment size, and its estimated time. */
    public record EstimatedAlgorithm(Planner planner, int segmentBytes, Estimate estimate) {}

    public Profile.Setting setting(GroupShape shape) {
        return new Profile.Setting(shape.size(), shape.hostCount(), sharedMemory);
    }

    /** Returns one estimate for each range of call sizes, with the segment size that is fastest in that range. */
    List<EstimatedAlgorithm> candidates(Planner planner, Problem problem) {
        Collective collective = Collective.of(problem.operation());
        String label = AlgorithmCatalog.label(planner);
        int blocksPerCall = collective.isVector() ? 1 : problem.size();
        Estimate unsegmented = estimateUnsegmented(planner, problem, blocksPerCall);
        List<EstimatedAlgorithm> segmented = segments.stream()
                .map(segment -> new EstimatedAlgorithm(
                        planner,
                        segment,
                        unsegmented.map(time -> time.repeatedEvery(Math.max(1, segment / blocksPerCall)))))
                .toList();
        Optional<Curve> measured = profile.measured(setting(problem.shape()), collective.label(), label);
        return new LowerEnvelope<>(segmented, EstimatedAlgorithm::estimate)
                .ranges().stream()
                        .map(range -> new EstimatedAlgorithm(
                                planner,
                                range.winner().segmentBytes,
                                measured.map(time -> Estimate.sum(label, Estimate.of("as measured", time)))
                                        .orElse(range.winner().estimate)
                                        .within(range.from(), range.to())))
                        .toList();
    }

    private Estimate estimateUnsegmented(Planner planner, Problem problem, int blocksPerCall) {
        CostModel local = sharedMemory ? profile.sharedMemory() : profile.network();
        List<Estimate> parts = new ArrayList<>();
        Cost cost;
        if (planner instanceof HierarchicalAlgorithm hierarchical) {
            Cost within = hierarchical.costWithinHosts(problem);
            Cost between = hierarchical.costBetweenHosts(problem);
            cost = within.plus(between);
            parts.addAll(List.of(
                    local.estimate("within hosts", within), profile.network().estimate("between hosts", between)));
        } else {
            // All ranks of a host may use its network link at the same time.
            cost = planner.cost(problem);
            CostModel link = problem.shape().hostCount() == 1
                    ? local
                    : profile.network().sharedBy(RanksByHost.of(problem).largest());
            parts.addAll(link.estimate("", cost).parts());
        }
        long cached = Math.max(1, profile.transfers().cacheBytes() / blocksPerCall);
        double spill = profile.transfers().perByteSpilled() * cost.moved();
        parts.add(Estimate.of(
                "cache misses", Curve.of(0, 0).beyond(cached, new Line(-spill * (double) cached, spill))));
        return Estimate.sum(AlgorithmCatalog.label(planner), parts);
    }
}

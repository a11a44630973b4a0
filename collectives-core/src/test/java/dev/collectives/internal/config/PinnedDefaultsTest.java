package dev.collectives.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.collectives.Golden;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.ucx.UcxSettings;
import dev.collectives.ucx.UcxWorker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Pins what ranks of two releases must share to form one world. A change here must be announced to peers. */
class PinnedDefaultsTest {
    private static final List<GroupShape> SHAPES = List.of(
            GroupShape.onOneHost(2),
            GroupShape.onOneHost(5),
            GroupShape.onHosts(0, 0, 0, 1, 1, 1, 2, 2),
            GroupShape.onHosts(IntStream.range(0, 16).toArray()));

    @Test
    void theAgreedSettings() throws IOException {
        Map<String, String> agreed = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK).agreed();

        Golden.assertUnchanged(
                "agreed-settings.txt",
                Stream.concat(agreed.entrySet().stream().map(Object::toString), Stream.of(Tuning.DEFAULT.toString())),
                "Earlier releases would refuse this one");
    }

    @Test
    void theChoiceOfAlgorithms() throws IOException {
        List<String> lines = new ArrayList<>();
        for (GroupShape shape : SHAPES) {
            for (boolean sharedMemory : List.of(true, false)) {
                PlanCache plans = new PlanCache(
                        AlgorithmCatalog.BUILT_IN,
                        new CostEstimator(Profile.BUILT_IN, sharedMemory, Tuning.DEFAULT.segments()),
                        shape,
                        0);
                lines.add("# %d ranks on %d hosts, %s"
                        .formatted(shape.size(), shape.hostCount(), sharedMemory ? "shared memory" : "UCX alone"));
                for (Operation operation : Operation.values()) {
                    lines.add(plans.table(operation, 0, Problem.Ordering.ANY).ranges().stream()
                            .map(range -> "%d %s/%dM"
                                    .formatted(
                                            range.from(),
                                            AlgorithmCatalog.label(
                                                    range.winner().planner()),
                                            range.winner().segmentBytes() >> 20))
                            .collect(Collectors.joining(", ", operation + ": ", "")));
                }
            }
        }

        Golden.assertUnchanged(
                "algorithm-tables.txt", lines.stream(), "Raise the revisions of the algorithms that changed");
    }

    @Test
    void theFragmentsThatAUcxReceiverExpects() throws IOException {
        try (UcxWorker worker = UcxWorker.start(UcxSettings.LOOPBACK)) {
            UcxLink link = new UcxLink(worker, Tuning.DEFAULT, Profile.BUILT_IN.transfers());

            Golden.assertUnchanged(
                    "ucx-fragments.txt",
                    link.selector().table(SendKey.possible().getFirst()).ranges().stream()
                            .map(range -> range.from() + " " + range.winner().fragmentBytes()),
                    "That needs a new wire version");
        }
    }

    @Test
    void thePlansOfEachRevision() throws IOException {
        Map<String, CRC32C> digests = new TreeMap<>();
        for (Planner planner : AlgorithmCatalog.BUILT_IN.planners()) {
            CRC32C digest = digests.computeIfAbsent(planner.name(), _ -> new CRC32C());
            problems()
                    .filter(planner::appliesTo)
                    .forEach(problem -> digest.update(describe(planner, problem).getBytes(UTF_8)));
        }

        Golden.assertUnchanged(
                "algorithm-revisions.txt",
                digests.entrySet().stream()
                        .map(digest -> "%s revision %d: %08x"
                                .formatted(
                                        digest.getKey(),
                                        AlgorithmCatalog.BUILT_IN.revisions().get(digest.getKey()),
                                        digest.getValue().getValue())),
                "An algorithm that changes needs a new revision");
    }

    private static Stream<Problem> problems() {
        return SHAPES.stream()
                .flatMap(shape -> Stream.of(Operation.values())
                        .flatMap(operation -> Stream.of(Problem.Ordering.values())
                                .map(ordering -> new Problem(
                                        operation,
                                        shape,
                                        Collective.of(operation).isRooted() ? 1 : 0,
                                        ordering))));
    }

    private static String describe(Planner planner, Problem problem) {
        return AlgorithmCatalog.label(planner)
                + planner.cost(problem)
                + IntStream.range(0, problem.size())
                        .mapToObj(rank -> planner.plan(problem, rank).phases())
                        .toList();
    }
}

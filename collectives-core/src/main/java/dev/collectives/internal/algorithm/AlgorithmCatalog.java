package dev.collectives.internal.algorithm;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The algorithms that a world chooses from, and those that its settings force. It is immutable. */
public final class AlgorithmCatalog {
    /** The key under which ranks compare the planners that their users added. Its text is on the wire. */
    public static final String PLANNERS_SETTING = "Planner beans";

    private static final List<Integer> DEFAULT_RADICES = List.of(2, 3, 4, 8);

    public static final AlgorithmCatalog BUILT_IN = new AlgorithmCatalog(List.of(), Map.of());

    private final List<Planner> userPlanners;
    private final List<Planner> all;
    private final Map<String, Integer> revisions;
    private final Map<Operation, String> forcedNames = new EnumMap<>(Operation.class);
    private final Map<Operation, List<Planner>> forced = new EnumMap<>(Operation.class);

    /**
     * Creates a catalog. Throws {@link IllegalArgumentException} if a forced name is unknown, or if two planners have
     * one name.
     *
     * @param userPlanners the application's own planners
     * @param forcedNames maps an operation to an algorithm, as {@code name} or {@code name:radix}. The default radix is
     *     2
     */
    public AlgorithmCatalog(List<Planner> userPlanners, Map<String, String> forcedNames) {
        // Sorting by name makes every rank break ties in the same way, in whatever order its planners were given.
        this.userPlanners = userPlanners.stream()
                .sorted(Comparator.comparing(Planner::name))
                .toList();
        List<Planner> builtIn = builtIn(DEFAULT_RADICES);
        Set<String> names = new HashSet<>();
        for (Planner planner : builtIn) {
            names.add(planner.name());
        }
        for (Planner planner : this.userPlanners) {
            if (!names.add(planner.name())) {
                throw new IllegalArgumentException("Two planners are named '" + planner.name() + "'");
            }
        }
        all = Stream.concat(builtIn.stream(), this.userPlanners.stream()).toList();
        revisions = AlgorithmRevisions.of(all);
        forcedNames.forEach((operationName, name) -> {
            Operation operation = Collective.operationNamed(operationName);
            this.forcedNames.put(operation, name.strip());
            forced.put(operation, named(operation, name.strip()));
        });
    }

    private AlgorithmCatalog(AlgorithmCatalog source, Map<String, Integer> revisions) {
        userPlanners = source.userPlanners;
        all = source.all;
        forcedNames.putAll(source.forcedNames);
        forced.putAll(source.forced);
        this.revisions = revisions;
    }

    /**
     * Lists the built-in planners. The first one wins a tie in cost, so the simpler algorithms of an operation come
     * first.
     */
    private List<Planner> builtIn(List<Integer> radices) {
        List<Planner> planners = new ArrayList<>(List.of(
                new DisseminationBarrier(),
                new LinearGather(),
                new LinearScatter(),
                new RingAllGather(),
                new RecursiveDoublingAllGather(),
                new BruckAllGather(),
                new PairwiseAllToAll(),
                new BruckAllToAll(),
                new RingReduceScatter(),
                new RecursiveHalvingReduceScatter(),
                new RecursiveDoublingScan()));
        for (int radix : radices) {
            planners.addAll(List.of(
                    new RecursiveDoublingAllReduce(radix),
                    new TreeAllReduce(radix),
                    new TreeBroadcast(radix),
                    new TreeReduce(radix),
                    new TreeGatherScatter(radix),
                    new TreeBarrier(radix)));
        }
        planners.addAll(List.of(
                new RabenseifnerAllReduce(),
                new RingAllReduce(),
                new SharedAllReduce(),
                new DirectAllReduce(),
                new ScatterAllGatherBroadcast(),
                new ReduceScatterGatherReduce(),
                new ChainBroadcast(),
                new ChainAllReduce(),
                new ChainReduce(),
                new ChainReduceScatter(),
                new ChainScan(),
                new SharedBroadcast(),
                new SharedAllGather()));
        for (int radix : radices) {
            planners.addAll(hierarchical(radix));
        }
        // Releases have let users' planners have this name, so such a planner keeps it.
        planners.removeIf(planner -> planner instanceof SharedAlgorithm
                && userPlanners.stream().anyMatch(own -> own.name().equals(planner.name())));
        return planners;
    }

    private static List<Planner> hierarchical(int radix) {
        return List.of(
                new HierarchicalVector(Operation.BARRIER, new DisseminationBarrier(), radix),
                new HierarchicalVector(Operation.ALL_REDUCE, new RecursiveDoublingAllReduce(2), radix),
                new HierarchicalVector(Operation.ALL_REDUCE, new RabenseifnerAllReduce(), radix),
                new HierarchicalVector(Operation.ALL_REDUCE, new RingAllReduce(), radix),
                new HierarchicalVector(Operation.BROADCAST, new TreeBroadcast(radix), radix),
                new HierarchicalVector(Operation.BROADCAST, new ScatterAllGatherBroadcast(), radix),
                new HierarchicalVector(Operation.BROADCAST, new ChainBroadcast(), radix),
                new HierarchicalVector(Operation.REDUCE, new TreeReduce(radix), radix),
                new HierarchicalVector(Operation.REDUCE, new ReduceScatterGatherReduce(), radix),
                new HierarchicalAllGather(new BruckAllGather(), radix),
                new HierarchicalAllGather(new RecursiveDoublingAllGather(), radix));
    }

    /**
     * Returns a planner's name with its radix. For a hierarchical planner, it adds the algorithm that the leaders run.
     */
    public static String label(Planner planner) {
        return forcedName(planner)
                + (planner instanceof HierarchicalAlgorithm hierarchical
                        ? " over " + hierarchical.leaderPlanner.name()
                        : "");
    }

    private static String forcedName(Planner planner) {
        return planner instanceof RadixPlanner tunable ? planner.name() + ":" + tunable.radix() : planner.name();
    }

    public AlgorithmCatalog unforced() {
        AlgorithmCatalog free = new AlgorithmCatalog(this, revisions);
        free.forcedNames.clear();
        free.forced.clear();
        return free;
    }

    /** Returns the revision of each algorithm that this catalog chooses from, by name. */
    public Map<String, Integer> revisions() {
        return revisions;
    }

    /** Returns a catalog that chooses only algorithms which all other ranks have in the same revision. */
    public AlgorithmCatalog sharedWith(List<Map<String, Integer>> others) {
        Map<String, Integer> common = new HashMap<>(revisions);
        others.forEach(theirs -> common.entrySet().retainAll(theirs.entrySet()));
        return common.size() == revisions.size() ? this : new AlgorithmCatalog(this, Map.copyOf(common));
    }

    /** Returns a catalog in which this planner runs the operation wherever it applies. */
    public AlgorithmCatalog forcing(Operation operation, Planner planner) {
        AlgorithmCatalog trial = unforced();
        trial.forced.put(operation, List.of(planner));
        return trial;
    }

    public List<Planner> planners() {
        return all;
    }

    /**
     * Returns the planners that compete for a problem: the forced ones that apply or, if there is none, all that apply.
     *
     * @param sharedMemory whether the ranks of each host communicate through shared memory
     */
    public List<Planner> candidates(Problem problem, boolean sharedMemory) {
        List<Planner> preferred = applicable(forced.getOrDefault(problem.operation(), List.of()), problem);
        if (!preferred.isEmpty()) {
            return shared(preferred, problem);
        }
        // On one host, or with one rank on each host, a hierarchical algorithm is only a flat one.
        boolean twoLevels = problem.shape().hostCount() > 1 && problem.shape().hostCount() < problem.size();
        boolean allShare = sharedMemory && problem.shape().hostCount() == 1;
        return shared(
                applicable(all, problem).stream()
                        .filter(planner -> twoLevels || !(planner instanceof HierarchicalAlgorithm))
                        .filter(planner -> allShare || !(planner instanceof SharedAlgorithm))
                        .toList(),
                problem);
    }

    /**
     * Keeps the planners that all ranks have. Every rank computes the same result, so either all throw or none does.
     */
    private List<Planner> shared(List<Planner> planners, Problem problem) {
        List<Planner> shared = planners.stream()
                .filter(planner -> revisions.containsKey(planner.name()))
                .toList();
        if (shared.isEmpty()) {
            throw new CollectiveMismatchException(
                    "%s needs one of the algorithms %s, but the ranks' releases have none of them in the same revision"
                            .formatted(
                                    Collective.of(problem.operation()).label(),
                                    planners.stream()
                                            .map(Planner::name)
                                            .distinct()
                                            .toList()),
                    List.of());
        }
        return shared;
    }

    /** Returns the settings that must be equal on all ranks for them to choose the same algorithms. */
    public Map<String, String> agreedSettings() {
        Map<String, String> agreed = new TreeMap<>();
        agreed.put(
                PLANNERS_SETTING,
                userPlanners.stream().map(Planner::name).toList().toString());
        forcedNames.forEach((operation, name) -> agreed.put(
                "collectives.algorithm." + Collective.of(operation).label(),
                name + AlgorithmRevisions.suffix(name.split(":", 2)[0])));
        return agreed;
    }

    private List<Planner> named(Operation operation, String name) {
        Problem plain = new Problem(operation, GroupShape.onOneHost(2), 0, Problem.Ordering.ANY);
        String[] parts = name.split(":", 2);
        if (parts.length == 2 && !parts[1].matches("[2-9]|[1-9][0-9]{1,5}")) {
            throw new IllegalArgumentException("A radix is a number of 2 or more, but got '" + parts[1] + "'");
        }
        List<Planner> builtIn = applicable(builtIn(List.of(parts.length == 2 ? Integer.parseInt(parts[1]) : 2)), plain);
        // A user's planner may apply only to some shapes, so this sample problem cannot be used to rule it out.
        List<Planner> known =
                Stream.concat(builtIn.stream(), userPlanners.stream()).toList();
        List<Planner> found = known.stream()
                .filter(planner ->
                        planner.name().equals(name) || forcedName(planner).equals(name))
                .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException("%s has no algorithm '%s'. It has: %s"
                    .formatted(
                            Collective.of(operation).label(),
                            name,
                            known.stream()
                                    .map(planner ->
                                            planner.name() + (planner instanceof RadixPlanner ? "[:radix]" : ""))
                                    .distinct()
                                    .collect(Collectors.joining(", "))));
        }
        return found;
    }

    private static List<Planner> applicable(List<Planner> planners, Problem problem) {
        return planners.stream().filter(planner -> planner.appliesTo(problem)).toList();
    }
}

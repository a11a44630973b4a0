package dev.collectives.internal.world;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Checks the settings that must be equal on all ranks. Peers that differ in some of them crash each other. */
final class AgreedSettings {
    private AgreedSettings() {}

    /** Throws if the members' settings or software conflict. It must run before any UCX endpoint exists. */
    static void require(List<MemberRecord> members) {

        List<? extends Map<String, String>> settings =
                members.stream().map(LinkSettings::toCompare).toList();
        settings.stream()
                .flatMap(member -> member.keySet().stream())
                .distinct()
                .forEach(setting -> require(settings, setting));
        requireCompatible(members);
    }

    /**
     * Checks two ranks for each software configuration, not all pairs. It takes two, because ranks with the same
     * configuration can also be incompatible.
     */
    private static void requireCompatible(List<MemberRecord> members) {
        Map<Object, Integer> seen = new HashMap<>();
        int[] samples = IntStream.range(0, members.size())
                .filter(rank -> seen.merge(Compatibility.key(members.get(rank)), 1, Integer::sum) <= 2)
                .toArray();
        for (int first : samples) {
            for (int second : samples) {
                Optional<String> conflict = first < second
                        ? Compatibility.conflict(members.get(first), members.get(second))
                        : Optional.empty();
                if (conflict.isPresent()) {
                    throw new CollectiveMismatchException(
                            "Ranks %d and %d cannot work together: %s".formatted(first, second, conflict.get()),
                            List.of(first, second));
                }
            }
        }
    }

    private static void require(List<? extends Map<String, String>> members, String setting) {
        Map<String, List<Integer>> ranksByValue = IntStream.range(0, members.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        rank -> members.get(rank).getOrDefault(setting, "not set"),
                        LinkedHashMap::new,
                        Collectors.toList()));
        if (ranksByValue.size() > 1) {
            List<Integer> most = Collections.max(ranksByValue.values(), Comparator.comparingInt(List::size));
            throw new CollectiveMismatchException(
                    describe(setting) + " must be the same on all ranks, but it is "
                            + ranksByValue.entrySet().stream()
                                    .map(value -> value.getKey() + " on ranks " + value.getValue())
                                    .collect(Collectors.joining(", and ")),
                    IntStream.range(0, members.size())
                            .filter(rank -> !most.contains(rank))
                            .boxed()
                            .toList());
        }
    }

    private static String describe(String setting) {
        return setting.equals(AlgorithmCatalog.PLANNERS_SETTING) ? "The list of added Planners" : setting;
    }
}

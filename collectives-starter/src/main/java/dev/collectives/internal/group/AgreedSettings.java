package dev.collectives.internal.group;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Holds a world's processes to the settings that must be equal. Peers that differ in some of them crash each other. */
final class AgreedSettings {
    private AgreedSettings() {}

    /** Call it before any endpoint exists. */
    static void require(List<MemberRecord> members) {
        members.stream()
                .flatMap(member -> member.agreed().keySet().stream())
                .distinct()
                .sorted()
                .forEach(setting -> require(members, setting));
    }

    private static void require(List<MemberRecord> members, String setting) {
        Map<String, List<Integer>> ranksByValue = IntStream.range(0, members.size())
                .boxed()
                .collect(Collectors.groupingBy(
                        rank -> members.get(rank).agreed().getOrDefault(setting, "not set"),
                        LinkedHashMap::new,
                        Collectors.toList()));
        if (ranksByValue.size() > 1) {
            List<Integer> most = Collections.max(ranksByValue.values(), Comparator.comparingInt(List::size));
            throw new CollectiveMismatchException(
                    setting + " must be the same on all ranks, but it is "
                            + ranksByValue.entrySet().stream()
                                    .map(value -> value.getKey() + " on ranks " + value.getValue())
                                    .collect(Collectors.joining(", and ")),
                    IntStream.range(0, members.size())
                            .filter(rank -> !most.contains(rank))
                            .boxed()
                            .toList());
        }
    }
}

package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Assigns ranks to waiting processes. Each gets the rank that it requests, if any. The rest get the free ranks host by
 * host, so that adjacent ranks tend to share a host. A process that requests a rank beyond the size waits for the world to grow.
 */
final class RankAssigner {
    private static final Comparator<Registration> BY_HOST = comparing((Registration registration) ->
                    registration.member().placement().host())
            .thenComparingLong(registration -> registration.member().pid())
            .thenComparing(Registration::incarnationId);

    private final int size;
    private final List<Registration> waiting;
    private final SortedMap<Integer, Registration> byRank = new TreeMap<>();

    RankAssigner(int size, Collection<Registration> registrations) {
        this.size = size;
        waiting = registrations.stream().sorted(BY_HOST).toList();
        waiting.stream()
                .filter(registration -> registration.requestsRank()
                        && registration.size() == size
                        && registration.requestedRank() < size)
                .forEach(registration -> byRank.put(registration.requestedRank(), registration));
        int free = 0;
        for (Registration registration : waiting) {
            while (byRank.containsKey(free)) {
                free++;
            }
            if (!registration.requestsRank() && registration.size() == size && free < size) {
                byRank.put(free, registration);
            }
        }
    }

    boolean isFull() {
        return byRank.size() == size;
    }

    /** Returns the registrations that got a rank, in rank order. */
    List<Registration> registrations() {
        return List.copyOf(byRank.values());
    }

    List<MemberRecord> members() {
        return byRank.values().stream().map(Registration::member).toList();
    }

    List<Integer> missing() {
        return IntStream.range(0, size)
                .filter(rank -> !byRank.containsKey(rank))
                .boxed()
                .toList();
    }

    /** Returns why these processes can never form one world, or empty if they can. */
    Optional<CollectiveException> conflict() {
        return differingSizes().or(this::duplicateRank);
    }

    private Optional<CollectiveException> differingSizes() {
        SortedMap<Integer, List<Registration>> bySize =
                waiting.stream().collect(groupingBy(Registration::size, TreeMap::new, toList()));
        if (bySize.keySet().stream().allMatch(expected -> expected == size)) {
            return Optional.empty();
        }
        String sizes = bySize.entrySet().stream()
                .map(group -> "%d (%s)".formatted(group.getKey(), processes(group.getValue())))
                .collect(joining(" and "));
        return Optional.of(new JoinFailure(
                        "Its processes expect different sizes: %s.".formatted(sizes),
                        "Set the same collectives.cluster.size on all of them, or give each job its own"
                                + " collectives.cluster.name.")
                .toException(List.of(), null));
    }

    private Optional<CollectiveException> duplicateRank() {
        SortedMap<Integer, List<Registration>> byRequestedRank = waiting.stream()
                .filter(Registration::requestsRank)
                .collect(groupingBy(Registration::requestedRank, TreeMap::new, toList()));
        return byRequestedRank.entrySet().stream()
                .filter(group -> group.getValue().size() > 1)
                .findFirst()
                .map(group -> new JoinFailure(
                                "Rank %d is claimed more than once: by %s."
                                        .formatted(group.getKey(), processes(group.getValue())),
                                "Give each process its own collectives.cluster.rank, or leave it unset.")
                        .toException(List.of(group.getKey()), null));
    }

    static String processes(Collection<Registration> registrations) {
        return registrations.stream().map(Registration::process).collect(joining(", "));
    }
}

package dev.collectives.internal.recovery;

import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.RankSlot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Assigns the slots of a recovering world. Survivors keep theirs, and spares fill the rest. */
final class RankAssignment {
    private final int maxSize;
    private final NavigableMap<Integer, RankSlot> slots = new TreeMap<>();
    private final List<MemberRecord> newcomers = new ArrayList<>();

    RankAssignment(int maxSize, List<RankSlot> survivors, List<Spare> spares) {
        this.maxSize = maxSize;
        survivors.forEach(slot -> slots.put(slot.number(), slot));
        // Spares that request a particular rank go first.
        spares.stream()
                .sorted(Comparator.comparing(spare -> spare.requestedRank() == null))
                .forEach(this::assign);
    }

    int size() {
        return slots.size();
    }

    boolean hasNewcomers() {
        return !newcomers.isEmpty();
    }

    Outcome toOutcome(Outcome.Kind kind) {
        return new Outcome(kind, List.copyOf(slots.values()), List.copyOf(newcomers));
    }

    private void assign(Spare spare) {
        if (newcomers.stream()
                .anyMatch(other -> Compatibility.conflict(other, spare.member()).isPresent())) {
            return;
        }
        Integer requestedRank = spare.requestedRank();
        IntStream.range(0, maxSize)
                .filter(number -> !slots.containsKey(number) && (requestedRank == null || requestedRank == number))
                .findFirst()
                .ifPresent(number -> {
                    slots.put(number, new RankSlot(number, spare.member().incarnationId(), Transport.FIRST_CONTEXT_ID));
                    newcomers.add(spare.member());
                });
    }
}

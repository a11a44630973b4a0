package dev.collectives.internal.recovery;

import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.Compatibility;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Outcome;
import dev.collectives.internal.wire.Seat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Assigns the slots of a recovering world. Survivors keep theirs, and spares fill the rest. */
final class Seating {
    private final int fullSize;
    private final NavigableMap<Integer, Seat> seats = new TreeMap<>();
    private final List<MemberRecord> newcomers = new ArrayList<>();

    Seating(int fullSize, List<Seat> survivors, List<Spare> spares) {
        this.fullSize = fullSize;
        survivors.forEach(seat -> seats.put(seat.number(), seat));
        // Spares that request a particular rank go first.
        spares.stream()
                .sorted(Comparator.comparing(spare -> spare.pin() == null))
                .forEach(this::offer);
    }

    int size() {
        return seats.size();
    }

    boolean hasNewcomers() {
        return !newcomers.isEmpty();
    }

    Outcome as(Outcome.Kind kind) {
        return new Outcome(kind, List.copyOf(seats.values()), List.copyOf(newcomers));
    }

    private void offer(Spare spare) {
        if (newcomers.stream()
                .anyMatch(other -> Compatibility.conflict(other, spare.member()).isPresent())) {
            return;
        }
        Integer pin = spare.pin();
        IntStream.range(0, fullSize)
                .filter(number -> !seats.containsKey(number) && (pin == null || pin == number))
                .findFirst()
                .ifPresent(number -> {
                    seats.put(number, new Seat(number, spare.member().token(), Transport.FIRST_PORT));
                    newcomers.add(spare.member());
                });
    }
}

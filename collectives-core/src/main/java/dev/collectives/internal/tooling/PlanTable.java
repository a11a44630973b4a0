package dev.collectives.internal.tooling;

import static java.util.stream.Collectors.joining;

import dev.collectives.internal.engine.exec.BoundPlan;
import dev.collectives.internal.engine.exec.BoundPlan.Action;
import dev.collectives.internal.engine.exec.BoundPlan.Location;
import dev.collectives.internal.engine.exec.BoundPlan.Phase;
import java.util.Locale;
import java.util.StringJoiner;

/** Prints a rank's plan with one action on each line. */
final class PlanTable {
    private static final String ROW = "%5s  %-14s  %5s  %-7s  %10s  %10s  %s";

    private PlanTable() {}

    static String of(BoundPlan plan) {
        StringJoiner lines = new StringJoiner("\n");
        lines.add(ROW.formatted("phase", "action", "peer", "buffer", "offset", "length", "reads"));
        for (Phase phase : plan.phases()) {
            for (Action action : phase.actions()) {
                Location place = action.location();
                lines.add(ROW.formatted(
                                phase.number(),
                                word(action.kind()),
                                action.kind().hasPeer() ? action.peer() : "-",
                                place == null ? "-" : word(place.buffer()),
                                place == null ? "-" : place.offset(),
                                action.bytes(),
                                action.operands().stream()
                                        .map(operand -> word(operand.buffer()) + "+" + operand.offset())
                                        .collect(joining(", ")))
                        .stripTrailing());
            }
        }
        return lines.toString();
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

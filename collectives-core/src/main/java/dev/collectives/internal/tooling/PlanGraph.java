package dev.collectives.internal.tooling;

import dev.collectives.internal.engine.exec.BoundPlan.Action;
import dev.collectives.internal.engine.exec.BoundPlan.Kind;
import dev.collectives.internal.engine.exec.BoundPlan.Phase;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** All ranks' plans in Graphviz's DOT language: a node for each rank, and an edge for each message. */
final class PlanGraph {

    private PlanGraph() {}

    static String of(PlannedCall call, int ranks, @Nullable Integer highlighted) {
        StringJoiner lines = new StringJoiner(";\n  ", "digraph plan {\n  ", ";\n}");
        lines.add("label=\"%s\"".formatted(call.describe()));
        lines.add("node [shape=circle]");
        for (int rank = 0; rank < ranks; rank++) {
            lines.add(rank + (Objects.equals(highlighted, rank) ? " [style=filled]" : ""));
            for (Phase phase : call.planOf(rank).phases()) {
                for (Action action : phase.actions()) {
                    if (action.kind() == Kind.SEND) {
                        lines.add("%s -> %s [label=\"phase %s: %s B\"]"
                                .formatted(rank, action.peer(), phase.number(), action.bytes()));
                    }
                }
            }
        }
        return lines.toString();
    }
}

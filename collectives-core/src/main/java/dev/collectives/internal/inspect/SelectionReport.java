package dev.collectives.internal.inspect;

import static java.util.stream.Collectors.joining;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.internal.link.Link;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.transport.Transport;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Explains the choice of algorithm for one call, and the choice of protocol for a message of that size. */
public record SelectionReport(List<Decision> decisions, String graphviz) implements Report {
    private static final int MAX_CANDIDATES = 4;

    /** One choice. The first candidate is the winner, and the runners-up follow. */
    public record Decision(String question, List<CostTree> candidates) {
        Decision(String question, LowerEnvelope<?> table, long bytes) {
            this(question, distinct(table.explain(bytes).stream().map(estimate -> CostTree.of(estimate, bytes))));
        }
    }

    static SelectionReport of(
            Operation operation, long bytes, SendKey.MemoryKind memory, PlanCache plans, Transport transport) {
        Collective collective = Collective.of(operation);
        long carried = operation == Operation.BARRIER ? 0 : bytes;
        SendKey key = new SendKey(memory, true, collective.reduces(), true);
        List<Decision> decisions = new ArrayList<>();
        decisions.add(new Decision(
                "%s of %s bytes".formatted(collective.label(), carried),
                plans.table(operation, 0, Problem.Ordering.ANY),
                collective.selectionBytes(bytes)));
        for (Link link : transport.linksToPeers()) {
            decisions.add(new Decision(
                    "%s bytes over %s: %s".formatted(carried, link.kind().label(), key.describe()),
                    link.selector().table(key),
                    carried));
        }
        return new SelectionReport(decisions, graph(decisions));
    }

    /** Drops duplicates, because in a small group several radices of an algorithm give the same plan. */
    private static List<CostTree> distinct(Stream<CostTree> candidates) {
        Set<List<CostTree>> seen = new HashSet<>();
        return candidates
                .filter(candidate -> seen.add(candidate.parts()))
                .limit(MAX_CANDIDATES)
                .toList();
    }

    private static String graph(List<Decision> decisions) {
        List<String> lines = new ArrayList<>(List.of("rankdir=LR", "node [shape=box]"));
        for (int i = 0; i < decisions.size(); i++) {
            Decision decision = decisions.get(i);
            lines.add("q%s [label=\"%s\", shape=plaintext]".formatted(i, CostTree.quoted(decision.question)));
            for (int place = 0; place < decision.candidates.size(); place++) {
                decision.candidates.get(place).addTo(lines, "q" + i + "_" + place, place == 0 ? ", style=filled" : "");
                lines.add("q%s -> q%s_%s".formatted(i, i, place));
            }
        }
        return lines.stream().collect(joining(";\n  ", "digraph costs {\n  ", ";\n}"));
    }

    @Override
    public String text() {
        return decisions.stream()
                .map(decision -> {
                    TextTable table = new TextTable(decision.question, "cheapest first");
                    decision.candidates.forEach(candidate -> candidate.addTo(table, "  "));
                    return table.toString();
                })
                .collect(joining("\n\n"));
    }
}

package dev.collectives.internal.inspect;

import dev.collectives.internal.cost.Estimate;
import java.util.List;
import java.util.Locale;

/** An estimate at one size, in nanoseconds, with its breakdown. */
public record CostTree(String what, double nanos, List<CostTree> parts) {
    static CostTree of(Estimate estimate, long bytes) {
        return new CostTree(
                estimate.what(),
                estimate.time().at(bytes),
                estimate.parts().stream()
                        .map(part -> of(part, bytes))
                        .filter(part -> part.nanos > 0)
                        .toList());
    }

    void addTo(TextTable table, String indent) {
        table.row(indent + what, time());
        parts.forEach(part -> part.addTo(table, indent + "  "));
    }

    /** Adds this node, its parts and the edges to them, in Graphviz's DOT language. */
    void addTo(List<String> graph, String id, String style) {
        graph.add("%s [label=\"%s\\n%s\"%s]".formatted(id, quoted(what), time(), style));
        for (int i = 0; i < parts.size(); i++) {
            parts.get(i).addTo(graph, id + "_" + i, "");
            graph.add("%s -> %s_%s".formatted(id, id, i));
        }
    }

    static String quoted(String text) {
        return text.replaceAll("[\\\\\"]", "\\\\$0").replace("&", "&amp;").replaceAll("\\p{Cc}", "?");
    }

    private String time() {
        return String.format(Locale.ROOT, "%.3f us", nanos / 1000);
    }
}

package dev.collectives.app.bench;

import dev.collectives.app.cli.CommandException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps the best time of this library and of its fastest peer for each case. Runs print {@code op bytes microseconds}. */
final class Comparison {
    private static final Pattern LINE = Pattern.compile("(?m)^([a-z]+) (\\d+) (\\d+\\.\\d+)$");

    private final Map<Case, Time> own = new LinkedHashMap<>();
    private final Map<Case, Time> peers = new HashMap<>();

    private record Case(String operation, long bytes) {}

    private record Time(String library, double micros) {}

    void addOwn(String output) {
        add(own, "", output);
    }

    void addPeer(String name, String output) {
        add(peers, name, output);
    }

    String table() {
        StringBuilder table = new StringBuilder(
                "%-14s %9s %10s %10s %6s  fastest peer%n".formatted("op", "bytes", "ours us", "peer us", "ratio"));
        double logs = 0;
        double worst = 0;
        for (Map.Entry<Case, Time> row : own.entrySet()) {
            Case timed = row.getKey();
            Time peer = peers.get(timed);
            if (peer == null) {
                throw CommandException.failure("Open MPI gave no time for " + timed.operation + " of " + timed.bytes);
            }
            double ratio = row.getValue().micros / peer.micros;
            logs += Math.log(ratio);
            worst = Math.max(worst, ratio);
            table.append(String.format(
                    Locale.ROOT,
                    "%-14s %9d %10.3f %10.3f %6.2f  %s%n",
                    timed.operation,
                    timed.bytes,
                    row.getValue().micros,
                    peer.micros,
                    ratio,
                    peer.library));
        }
        return table + String.format(Locale.ROOT, "geomean %.2f worst %.2f%n", Math.exp(logs / own.size()), worst);
    }

    private static void add(Map<Case, Time> best, String library, String output) {
        LINE.matcher(output)
                .results()
                .forEach(line -> best.merge(
                        new Case(line.group(1), Long.parseLong(line.group(2))),
                        new Time(library, Double.parseDouble(line.group(3))),
                        (old, latest) -> latest.micros < old.micros ? latest : old));
    }
}

package dev.collectives.app.bench;

import dev.collectives.app.timing.Measurement;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.json.JsonMapper;

/** How measurements are printed. JSON is printed at the end, and the other formats a line at a time. */
enum OutputFormat {
    TABLE("op                   bytes    median us       p99 us   bus GB/s%n", "%-14s %11d %12.3f %12.3f %10.2f%n"),
    PLAIN("", "%s %d %.3f%n"),
    CSV("op,bytes,medianMicros,p99Micros,busGigabytesPerSecond%n", "%s,%d,%.3f,%.3f,%.3f%n"),
    JSON("", "");

    private final String heading;
    private final String row;

    OutputFormat(String heading, String row) {
        this.heading = heading;
        this.row = row;
    }

    void begin(PrintWriter out) {
        out.format(heading);
    }

    void add(Measurement m, PrintWriter out) {
        out.format(Locale.ROOT, row, m.op(), m.bytes(), m.medianMicros(), m.p99Micros(), m.busGigabytesPerSecond());
    }

    void end(List<Measurement> all, PrintWriter out) {
        if (this == JSON) {
            out.println(JsonMapper.shared().writeValueAsString(all));
        }
    }
}

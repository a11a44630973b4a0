package dev.collectives.app.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Set;

/** Passes a process's output on in whole lines, so that the lines of different ranks never mix. */
public final class Relay {
    private final PrintStream target;
    private final String prefix;
    private final Set<String> dropped;

    private Relay(PrintStream target, String prefix, Set<String> dropped) {
        this.target = target;
        this.prefix = prefix;
        this.dropped = dropped;
    }

    public static Relay to(PrintStream target) {
        return new Relay(target, "", Set.of());
    }

    public Relay prefixed(int rank) {
        return new Relay(target, "[" + rank + "] ", dropped);
    }

    public Relay without(String... lines) {
        return new Relay(target, prefix, Set.of(lines));
    }

    /** Copies lines until the source ends. If the target is closed first, it closes the source, as a pipe would. */
    void drain(InputStream source) {
        // Latin-1 maps bytes to characters one to one, so text in any encoding comes through unchanged.
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(source, ISO_8859_1))) {
            for (String line = lines.readLine(); line != null && !target.checkError(); line = lines.readLine()) {
                if (!dropped.contains(line)) {
                    target.writeBytes((prefix + line + "\n").getBytes(ISO_8859_1));
                }
            }
        } catch (IOException e) {
            System.err.println(prefix + "The rest of this output is lost: " + e.getMessage());
        }
    }
}

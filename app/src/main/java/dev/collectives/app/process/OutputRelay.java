package dev.collectives.app.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Set;

/** Passes a process's output on in whole lines, so that the lines of different ranks never mix. */
public final class OutputRelay {
    private final PrintStream target;
    private final String prefix;
    private final Set<String> dropped;

    private OutputRelay(PrintStream target, String prefix, Set<String> dropped) {
        this.target = target;
        this.prefix = prefix;
        this.dropped = dropped;
    }

    public static OutputRelay to(PrintStream target) {
        return new OutputRelay(target, "", Set.of());
    }

    public OutputRelay prefixed(int rank) {
        return new OutputRelay(target, "[" + rank + "] ", dropped);
    }

    public OutputRelay without(String... lines) {
        return new OutputRelay(target, prefix, Set.of(lines));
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

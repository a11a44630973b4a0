package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Text that must not change by accident, kept under {@code src/test/resources/golden}. */
public final class Golden {
    private Golden() {}

    /** Leaves the present text in {@code target}, for whoever does mean to change it. */
    public static void assertUnchanged(String name, Stream<String> lines, String advice) throws IOException {
        Path present =
                Files.write(Files.createDirectories(Path.of("target/golden")).resolve(name), lines.toList());

        assertThat(present).as(advice).hasSameTextualContentAs(Path.of("src/test/resources/golden", name));
    }
}

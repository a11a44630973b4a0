package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Compares text that must not change by accident with its copy in {@code src/test/resources/golden}. */
public final class Golden {
    private Golden() {}

    /** Also writes the current text to {@code target/golden}, from where it can be copied after an intended change. */
    public static void assertUnchanged(String name, Stream<String> lines, String advice) throws IOException {
        Path present =
                Files.write(Files.createDirectories(Path.of("target/golden")).resolve(name), lines.toList());

        assertThat(present).as(advice).hasSameTextualContentAs(Path.of("src/test/resources/golden", name));
    }
}

package dev.collectives.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands use the library's public API and its tooling packages, and nothing else of it. */
class ToolingBoundaryTest {
    private static final Pattern NOT_API = Pattern.compile("dev[./]collectives[./](internal|ucx)[./][\\w./]+");

    /** Only the sources show an inlined constant, and only the class files show a type that a method returns. */
    @ParameterizedTest
    @ValueSource(strings = {"src/main/java", "target/classes"})
    void theOnlyInternalPackagesInUseAreThoseForTools(String folder) throws IOException {
        List<String> uses = new ArrayList<>();
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                NOT_API.matcher(Files.readString(file, ISO_8859_1))
                        .results()
                        .forEach(use -> uses.add(use.group().replace('/', '.') + " in " + file.getFileName()));
            }
        }

        assertThat(uses)
                .isNotEmpty()
                .allSatisfy(use -> assertThat(use).startsWith("dev.collectives.internal.tooling."));
    }
}

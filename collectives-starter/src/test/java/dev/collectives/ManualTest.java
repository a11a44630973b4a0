package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the README and the pages in {@code docs} against the code and against each other. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern JAVA = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern CLASS = Pattern.compile("(?m)^(?:public )?class (\\w+)");
    private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)#?([^)]*)\\)");

    /** These imports are added to an example that has none. */
    private static final String IMPORTS = """
            import dev.collectives.*;
            import dev.collectives.plan.*;
            import org.springframework.stereotype.*;
            """;

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    @Test
    void everyExampleThatIsAWholeClassCompiles(@TempDir Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path page : pages()) {
            for (Matcher block = JAVA.matcher(Files.readString(page)); block.find(); ) {
                String code = block.group(1);
                Matcher name = CLASS.matcher(code);
                if (name.find()) {
                    Path source = folder.resolve(name.group(1) + ".java");
                    sources.add(Files.writeString(source, code.contains("import ") ? code : IMPORTS + code)
                            .toString());
                }
            }
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        Stream.concat(
                                        Stream.of("-proc:none", "-cp", System.getProperty("java.class.path")),
                                        sources.stream())
                                .toArray(String[]::new));

        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        assertThat(folder.resolve("Trainer.class")).as("the README's example").exists();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkHasATarget(Path page) throws IOException {
        for (Matcher link = LINK.matcher(Files.readString(page).replaceAll("(?s)```.*?```", "")); link.find(); ) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (!link.group(2).isEmpty()) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
            }
        }
    }

    @Test
    void theReadmeListsEveryPage() throws IOException {
        assertThat(Files.readString(ROOT.resolve("README.md")))
                .contains(pages().stream()
                        .skip(1)
                        .map(page -> "(" + ROOT.relativize(page) + ")")
                        .toList());
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-')
                        .toLowerCase(Locale.ROOT))
                .toList();
    }
}

package dev.collectives.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final Path SOURCES = Path.of("src/main/java/dev/collectives/app");
    private static final Pattern PACKAGE = Pattern.compile("dev\\.collectives\\.app\\.([a-z]+)");

    /** Ground up. */
    private static final List<String> LAYERS = List.of(
            "cli", "csv", "process", "rank", "console", "connect", "timing", "bench", "demo", "doctor", "example",
            "inspect", "launch", "plan", "shell", "tune", "typed", "node");

    @Test
    void aPackageUsesOnlyThoseBeforeIt() throws IOException {
        for (Path file : files(SOURCES)) {
            if (!file.getParent().equals(SOURCES)) {
                String own = SOURCES.relativize(file).getName(0).toString();
                assertThat(LAYERS).contains(own);
                assertThat(PACKAGE.matcher(Files.readString(file)).results().map(use -> use.group(1)))
                        .as("The packages that %s uses", file)
                        .isSubsetOf(LAYERS.subList(0, LAYERS.indexOf(own) + 1));
            }
        }
    }

    /** A node's jobs can keep every carrier busy, and its console must still answer. */
    @Test
    void noThreadIsVirtual() throws Exception {
        assertThat(callsOf("java/.*\\.\\w*Virtual\\w*\\(.*")).isEmpty();
    }

    @Test
    void everyWaitHasADeadline() throws Exception {
        assertThat(callsOf("java/(lang/(Thread|Process|Object)|util/concurrent/(?!atomic).*)"
                        + "\\.(join|await|acquire|take|get|wait|waitFor|park|lock)((Uni|I)nterruptibly)?"
                        + "\\((I|Ljava/lang/Object;(?=\\)V))?\\).*"))
                .isEmpty();
    }

    @Test
    void everyListenerHasATimeout() throws Exception {
        assertThat(callsOf("java/net/ServerSocket\\.accept\\(.*").keySet())
                .isNotEmpty()
                .isSubsetOf(callsOf("java/net/ServerSocket\\.setSoTimeout\\(.*").keySet());
    }

    /** Returns the methods whose full signature matches, by the class that calls them. */
    private static Map<String, List<String>> callsOf(String signature) throws IOException, URISyntaxException {
        Path application = Path.of(CollectivesApplication.class
                .getResource("CollectivesApplication.class")
                .toURI());
        Map<String, List<String>> calls = new TreeMap<>();
        for (Path file : files(application.getParent())) {
            ClassModel caller = ClassFile.of().parse(file);
            for (PoolEntry entry : caller.constantPool()) {
                if (entry instanceof MemberRefEntry called
                        && (called.owner().asInternalName() + "." + called.name() + called.type()).matches(signature)) {
                    calls.computeIfAbsent(caller.thisClass().asInternalName(), _ -> new ArrayList<>())
                            .add(called.name().stringValue());
                }
            }
        }
        return calls;
    }

    private static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}

package dev.collectives.internal.world;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.collectives.test.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test that leaves a thread of this library, a socket or a shared memory segment behind. */
final class LeavesNothingOpen implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback {
    private Set<String> before;

    /** The JDK opens a socket for its own use with the first one, and keeps it. */
    @Override
    public void beforeAll(ExtensionContext context) {
        TestCluster.run(2, world -> world.barrier());
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        before = resources();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(resources()).isSubsetOf(before));
    }

    private static Set<String> resources() throws IOException {
        Set<String> open = new HashSet<>(Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("collectives-"))
                .map(Thread::toString)
                .collect(toSet()));
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            descriptors
                    .map(LeavesNothingOpen::target)
                    .filter(name -> name.startsWith("socket:"))
                    .forEach(open::add);
        }
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            mappings.filter(line -> line.contains("/dev/shm/") || line.contains("/SYSV"))
                    .forEach(open::add);
        }
        return open;
    }

    private static String target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}

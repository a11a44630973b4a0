package dev.collectives.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What this process holds, by the kernel's account. Threads are listed by name, and descriptors by target. */
record Census(List<String> threads, List<String> descriptors, List<String> sharedMappings) {
    /** The JVM starts some threads, and opens some files, only when it needs them. */
    private static final int TOLERANCE = 6;

    static Census now() throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"));
                Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
                Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return new Census(
                    threads.map(Census::name).toList(),
                    descriptors
                            .map(Census::target)
                            .filter(target -> !target.endsWith(".jar"))
                            .toList(),
                    mappings.filter(line -> line.contains("/SYSV") || line.contains("/dev/shm/"))
                            .toList());
        }
    }

    /** Both must have been taken while no world was open. */
    boolean hasGrownSince(Census first) {
        return threads.size() > first.threads.size() + TOLERANCE
                || descriptors.size() > first.descriptors.size() + TOLERANCE
                || !sharedMappings.isEmpty();
    }

    private static String name(Path thread) {
        try {
            return Files.readString(thread.resolve("comm")).strip();
        } catch (IOException endedMeanwhile) {
            return "";
        }
    }

    private static String target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}

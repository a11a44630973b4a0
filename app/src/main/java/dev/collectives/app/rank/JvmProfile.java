package dev.collectives.app.rank;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The flags of a rank's JVM, by the kind of work that it does. */
public enum JvmProfile {
    /**
     * For work of a few seconds, where the optimizing compiler would cost more than it gains. Leaving out the Vector
     * API's incubator module lets the JVM load linked classes from an AOT cache. That cache holds no machine code,
     * because hosts with different processors may share it. It holds no method profiles, because they would only cause
     * more compilation.
     */
    QUICK_START(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-AOTAdapterCaching",
            "-XX:-AOTRecordTraining"),
    /** For work whose speed matters. It has the optimizing compiler and the Vector API. */
    PEAK_SPEED("--add-modules=jdk.incubator.vector"),
    WITHOUT_VECTORS;

    private static final List<String> COMMON_FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // Hazelcast asks for these.
            "--sun-misc-unsafe-memory-access=allow",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED",
            // The ranks share this host's cores, and calls make no garbage.
            "-XX:+UseSerialGC",
            "-Dspring.backgroundpreinitializer.ignore=true",
            // The JVM would log to standard output, which is for results.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off,aot*=off:stderr");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> flags;

    JvmProfile(String... flags) {
        this.flags = List.of(flags);
    }

    /**
     * Returns the {@code java} command up to the class path. The system property {@code app.caches} names a folder of
     * class caches. If {@code app.caches.record} is set, ranks 0 and 1 write the caches instead of reading them. {@code
     * ./collectives} sets it once after each build.
     */
    List<String> command(int rank) {
        String folder = System.getProperty("app.caches");
        boolean records = Boolean.getBoolean("app.caches.record");
        JvmProfile kind = !records ? this : rank == 0 ? QUICK_START : PEAK_SPEED;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_FLAGS);
        command.addAll(kind.flags);
        if (folder != null && kind == QUICK_START) {
            command.add((records ? "-XX:AOTCacheOutput=" : "-XX:AOTCache=") + Path.of(folder, "brief.aot"));
        } else if (folder != null) {
            command.add(
                    (records ? "-XX:ArchiveClassesAtExit=" : "-XX:SharedArchiveFile=") + Path.of(folder, "fast.jsa"));
        }
        return command;
    }
}

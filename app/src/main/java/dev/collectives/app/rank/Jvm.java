package dev.collectives.app.rank;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a rank's JVM is set up for. */
public enum Jvm {
    /**
     * Work of a few seconds, where the optimizing compiler would cost more than it gains. Without the Vector API's
     * incubator module, the JVM can take its classes from a cache in which they are linked already. That cache holds no
     * machine code, since hosts with different processors may share it, and no profiles, which would only have more
     * methods compiled.
     */
    BRIEF(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-AOTAdapterCaching",
            "-XX:-AOTRecordTraining"),
    /** Calls at full speed. */
    FAST("--add-modules=jdk.incubator.vector"),
    WITHOUT_VECTORS;

    private static final List<String> COMMON_FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // What Hazelcast asks for.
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

    Jvm(String... flags) {
        this.flags = List.of(flags);
    }

    /**
     * {@code app.caches} names a folder of class caches. With {@code app.caches.record}, ranks 0 and 1 fill it instead,
     * as {@code ./collectives} has them do after a build.
     */
    List<String> command(int rank) {
        String folder = System.getProperty("app.caches");
        boolean records = Boolean.getBoolean("app.caches.record");
        Jvm kind = !records ? this : rank == 0 ? BRIEF : FAST;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_FLAGS);
        command.addAll(kind.flags);
        if (folder != null && kind == BRIEF) {
            command.add((records ? "-XX:AOTCacheOutput=" : "-XX:AOTCache=") + Path.of(folder, "brief.aot"));
        } else if (folder != null) {
            command.add(
                    (records ? "-XX:ArchiveClassesAtExit=" : "-XX:SharedArchiveFile=") + Path.of(folder, "fast.jsa"));
        }
        return command;
    }
}

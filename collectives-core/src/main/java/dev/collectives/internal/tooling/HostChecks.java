package dev.collectives.internal.tooling;

import static dev.collectives.internal.tooling.Check.Result.FAILED;
import static dev.collectives.internal.tooling.Check.Result.WARNING;

import dev.collectives.internal.topology.Sysfs;
import dev.collectives.ucx.LockedMemory;
import dev.collectives.ucx.Platform;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Checks this JVM and the limits that Linux sets it. */
final class HostChecks {
    private static final long MIN_OPEN_FILES = 4096;

    private static final long MIN_FREE_SEGMENTS = 1024;
    private static final long MIN_SEGMENT_BYTES = 1L << 30;

    private HostChecks() {}

    static List<Check> ofJvm(boolean needsUcx) {
        boolean vectors = ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
        String system = Platform.SYSTEM + " on " + Platform.ARCHITECTURE;
        return List.of(
                Check.of(
                        "JDK",
                        !needsUcx || system.matches("Linux on (amd64|aarch64)"),
                        FAILED,
                        Runtime.version() + ", " + system,
                        "Run on Linux on x86-64 or aarch64, or set collectives.link to socket"),
                Check.of(
                        "Vector API",
                        vectors,
                        WARNING,
                        vectors ? "present" : "absent, so reductions are slower",
                        "Start Java with --add-modules=jdk.incubator.vector"));
    }

    static List<Check> ofLinux(Path proc, Sysfs sysfs) {
        boolean nativeAccess = HostChecks.class.getModule().isNativeAccessEnabled();
        long files = limit(proc, "Max open files");
        LockedMemory locked = LockedMemory.of(proc.resolve("self"));
        Map<String, String> ports = sysfs.rdmaPorts();
        long freeSegments = number(Sysfs.read(proc.resolve("sys/kernel/shmmni")))
                - Sysfs.read(proc.resolve("sysvipc/shm")).lines().skip(1).count();
        long longestSegment = number(Sysfs.read(proc.resolve("sys/kernel/shmmax")));
        return List.of(
                Check.of(
                        "native access",
                        nativeAccess,
                        WARNING,
                        nativeAccess ? "allowed" : "allowed with a warning",
                        "Start Java with --enable-native-access=ALL-UNNAMED"),
                Check.of(
                        "open files",
                        files >= MIN_OPEN_FILES,
                        WARNING,
                        describe(files),
                        "Raise ulimit -n to " + MIN_OPEN_FILES + " or more: each peer takes several"),
                Check.of(
                        "locked memory",
                        ports.isEmpty() || locked.sufficesForRdma(),
                        WARNING,
                        describe(locked.bytes()),
                        LockedMemory.FIX),
                Check.of(
                        "RDMA ports",
                        ports.isEmpty() || ports.containsValue("ACTIVE"),
                        WARNING,
                        ports.isEmpty()
                                ? "none"
                                : ports.entrySet().stream()
                                        .map(port -> port.getKey() + " " + port.getValue())
                                        .collect(Collectors.joining(", ")),
                        "Check the cables, and that a subnet manager runs or that the Ethernet interface is up"),
                Check.of(
                        "shared segments",
                        freeSegments >= MIN_FREE_SEGMENTS && longestSegment >= MIN_SEGMENT_BYTES,
                        WARNING,
                        freeSegments + " free, of up to " + describe(longestSegment) + " bytes",
                        "Raise the sysctls kernel.shmmni and kernel.shmmax: each ring and each SharedBuffer is a segment"));
    }

    private static long limit(Path proc, String name) {
        return Sysfs.read(proc.resolve("self/limits"))
                .lines()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> number(line.substring(name.length()).strip().split("\\s+", -1)[0]))
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    /** Parses a limit. Text such as {@code unlimited}, or a number of more than 18 digits, means no limit. */
    private static long number(String text) {
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
    }

    private static String describe(long limit) {
        return limit == Long.MAX_VALUE ? "unlimited" : String.valueOf(limit);
    }
}

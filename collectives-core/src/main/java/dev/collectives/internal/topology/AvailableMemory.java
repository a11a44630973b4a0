package dev.collectives.internal.topology;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Refuses an allocation that cannot fit. The system would grant it, and fail or end the process only as it fills. */
public final class AvailableMemory {
    /** Asking costs more than a smaller allocation does. */
    private static final long CHECKED_FROM_BYTES = 256 << 20;

    private static final Pattern UNUSED = Pattern.compile("(?m)^(?:MemAvailable|SwapFree): +(\\d+) kB");

    private AvailableMemory() {}

    /**
     * Throws {@link IllegalArgumentException} if the host or the container does not have this much to give.
     *
     * @param asksLinux whether to find out how much is unused. The JVM knows only the total
     */
    public static void require(long bytes, boolean asksLinux) {
        long available = bytes < CHECKED_FROM_BYTES ? bytes : Math.min(total(), asksLinux ? unused() : Long.MAX_VALUE);
        if (bytes > available) {
            throw new IllegalArgumentException("Cannot allocate %d bytes, because only %d bytes of memory are available"
                    .formatted(bytes, available));
        }
    }

    private static long total() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return system.getTotalMemorySize() + system.getTotalSwapSpaceSize();
    }

    private static long unused() {
        return UNUSED.matcher(Sysfs.read(Path.of("/proc/meminfo")))
                .results()
                .mapToLong(line -> Long.parseLong(line.group(1)) << 10)
                .reduce(Long::sum)
                .orElse(Long.MAX_VALUE);
    }
}

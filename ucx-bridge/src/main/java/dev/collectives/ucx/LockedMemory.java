package dev.collectives.ucx;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How much memory this process may lock, which limits what RDMA can register.
 *
 * @param bytes {@link Long#MAX_VALUE} if there is no limit
 */
public record LockedMemory(long bytes) {
    public static final String FIX = "Run with ulimit -l unlimited, or give the container the capability IPC_LOCK";

    /** UCX's own buffers exceed 64 MiB, and below this it may log failed registrations without end. */
    private static final long MIN_BYTES = 256 << 20;

    private static final int CAP_IPC_LOCK = 14;
    private static final Pattern LIMIT = Pattern.compile("Max locked memory +(\\d{1,18}) ");
    private static final Pattern CAPABILITIES = Pattern.compile("CapEff:\\s*(\\p{XDigit}+)");

    /** Reads a process's folder under {@code /proc}. */
    public static LockedMemory of(Path process) {
        Matcher limit = LIMIT.matcher(read(process.resolve("limits")));
        Matcher capabilities = CAPABILITIES.matcher(read(process.resolve("status")));
        // The capability counts only in the first user namespace, which maps all ids.
        boolean isExempt = capabilities.find()
                && (Long.parseUnsignedLong(capabilities.group(1), 16) & (1L << CAP_IPC_LOCK)) != 0
                && read(process.resolve("uid_map")).matches("(\\s*0\\s+0\\s+4294967295\\s*)?");
        return new LockedMemory(!isExempt && limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE);
    }

    public boolean sufficesForRdma() {
        return bytes >= MIN_BYTES;
    }

    String shortage() {
        return "the memlock limit is %d KiB, and RDMA needs at least %d MiB".formatted(bytes >> 10, MIN_BYTES >> 20);
    }

    private static String read(Path file) {
        try {
            return Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

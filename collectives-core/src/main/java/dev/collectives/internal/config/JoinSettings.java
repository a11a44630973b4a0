package dev.collectives.internal.config;

import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.wire.Secret;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Describes the world that a process asks to join.
 *
 * @param rank the rank that the process requests; null for any. With one of {@code size} or more, it waits for the world to grow
 * @param failureTimeout how long a rank may be silent before it counts as lost
 * @param recordBytes the size limit of one process's record
 * @param ticker the clock that measures the timeout
 * @param tls null if connections are in the clear
 */
public record JoinSettings(
        String name,
        int size,
        @Nullable Integer rank,
        Duration timeout,
        Secret secret,
        Duration failureTimeout,
        int recordBytes,
        Ticker ticker,
        @Nullable Tls tls) {
    public static final JoinSettings DEFAULT = Settings.DEFAULT.join();

    public JoinSettings(String name, int size, @Nullable Integer rank, Duration timeout) {
        this(name, size, rank, timeout, Secret.NONE, DEFAULT.failureTimeout(), DEFAULT.recordBytes());
    }

    public JoinSettings(
            String name,
            int size,
            @Nullable Integer rank,
            Duration timeout,
            Secret secret,
            Duration failureTimeout,
            int recordBytes) {
        this(name, size, rank, timeout, secret, failureTimeout, recordBytes, Ticker.SYSTEM, null);
    }

    public JoinSettings with(Ticker ticker) {
        return new JoinSettings(name, size, rank, timeout, secret, failureTimeout, recordBytes, ticker, tls);
    }
}

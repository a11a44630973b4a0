package dev.collectives.internal.net;

import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.io.EOFException;
import java.net.InetAddress;
import java.net.SocketException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs why a port has refused connections, but not so often that a flood of them could fill the log. */
public final class Refusals {
    public static final String SILENT = "it has not said who it is within " + DurationText.of(Timeouts.HELLO.toNanos());
    public static final String DISPLACED = "it has not said who it is, and newer connections need its place";

    private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);
    private static final int MAX_WARNINGS_PER_PERIOD = 20;
    private static final Duration PERIOD = Duration.ofMinutes(1);

    private final String port;
    private Deadline periodEnd;
    private int warnings;

    /** {@code port} is the subject of a sentence, such as "The coordinator". */
    public Refusals(String port, Ticker ticker) {
        this.port = port;
        periodEnd = Deadline.after(PERIOD, ticker);
    }

    /** Logs a failure before the other side has said who it is. One that merely hangs up, as a port check does, is no news. */
    public void log(SocketChannel channel, Exception failure) {
        if (failure instanceof EOFException || failure instanceof SocketException) {
            LOG.debug("{} has lost a connection before it was established", port, failure);
        } else {
            log(channel, String.valueOf(failure.getMessage()));
        }
    }

    public void log(SocketChannel channel, String reason) {
        if (periodEnd.hasPassed()) {
            periodEnd = Deadline.after(PERIOD, periodEnd.ticker());
            warnings = 0;
        }
        InetAddress host = channel.socket().getInetAddress();
        LOG.atLevel(warnings++ < MAX_WARNINGS_PER_PERIOD ? Level.WARN : Level.DEBUG)
                .log(
                        "{} has refused a connection from {}: {}",
                        port,
                        host == null ? "an unknown host" : host.getHostAddress(),
                        reason);
    }
}

package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.collectives.Clusters;
import dev.collectives.internal.net.Refusals;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Collects why ports have refused connections. */
final class RefusalLog extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger(Refusals.class);
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();

    RefusalLog() {
        start();
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (event.getLevel().equals(Level.WARN)) {
            lines.add(event.getFormattedMessage());
        }
    }

    void await(String regex) {
        Clusters.await()
                .untilAsserted(
                        () -> assertThat(lines).anyMatch(Pattern.compile(regex).asPredicate(), regex));
    }

    int size() {
        return lines.size();
    }

    @Override
    public void close() {
        logger.detachAppender(this);
    }
}

package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import ch.qos.logback.core.AppenderBase;
import dev.collectives.test.TestCluster;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LeakReportsTest {
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.collectives.Leaks");
    private final Queue<String> reports = new ConcurrentLinkedQueue<>();

    /** It keeps only the reports whose stack leads to this class, since other tests leak too. */
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            Stream.of(event.getThrowableProxy().getStackTraceElementProxyArray())
                    .map(StackTraceElementProxy::getStackTraceElement)
                    .filter(frame -> frame.getClassName().equals(LeakReportsTest.class.getName()))
                    .findFirst()
                    .ifPresent(frame -> reports.add(frame.getMethodName() + ": "
                            + event.getFormattedMessage().replaceFirst(" was never.*", "")));
        }
    };

    @BeforeEach
    void listen() {
        appender.start();
        logger.addAppender(appender);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(appender);
    }

    @Test
    void whatIsCollectedUnclosedIsLoggedWithItsOrigin() {
        TestCluster.run(1, world -> {
            close(world);
            CollectiveTemplate view = keepOnlyAView(world);
            leak(world);

            Clusters.await()
                    .pollInterval(Duration.ofMillis(100))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> {
                        System.gc();
                        return reports.size() >= 3;
                    });

            view.barrier();
            assertThat(reports)
                    .containsExactlyInAnyOrder(
                            "leak: A SharedBuffer of 24 bytes",
                            "leak: Group 'world/duplicate'",
                            "leak: A persistent call of group 'world'");
        });
    }

    private static void leak(CollectiveTemplate world) {
        var _ = world.allocate(DataType.FLOAT64, 3);
        var _ = world.duplicate();
        var _ = world.persistent().barrier();
    }

    private static void close(CollectiveTemplate world) {
        world.allocate(DataType.FLOAT64, 3).close();
        world.duplicate().close();
        world.persistent().barrier().close();
    }

    private static CollectiveTemplate keepOnlyAView(CollectiveTemplate world) {
        return world.duplicate().withTimeout(Duration.ofMinutes(1));
    }
}

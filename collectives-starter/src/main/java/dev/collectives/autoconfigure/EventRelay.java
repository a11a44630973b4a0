package dev.collectives.autoconfigure;

import dev.collectives.ClusterEvent;
import dev.collectives.internal.concurrent.LibraryThreads;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/** Publishes a world's events in order, on its own thread. It queues them until the context has all its listeners. */
final class EventRelay implements Consumer<ClusterEvent>, SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(EventRelay.class);

    private final ApplicationEventPublisher publisher;
    private final BlockingQueue<ClusterEvent> events = new LinkedBlockingQueue<>();
    private volatile @Nullable Thread thread;

    EventRelay(ApplicationEventPublisher publisher) {
        this.publisher = publisher;
    }

    @Override
    public void accept(ClusterEvent event) {
        events.add(event);
    }

    @Override
    public void start() {
        Thread relay = LibraryThreads.unstarted(
                "collectives-events",
                () -> LibraryThreads.repeat(() -> Thread.currentThread().equals(thread), this::relayNext));
        thread = relay;
        relay.start();
    }

    @Override
    public void stop() {
        Thread running = thread;
        thread = null;
        if (running != null) {
            running.interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    private void relayNext() {
        try {
            ClusterEvent event = events.poll(1, TimeUnit.MINUTES);
            if (event != null) {
                publish(event);
            }
        } catch (InterruptedException e) {
            log.trace("The relay was interrupted, by its stop or by a listener", e);
        }
    }

    private void publish(ClusterEvent event) {
        try {
            publisher.publishEvent(event);
        } catch (RuntimeException | Error e) {
            log.error("A listener failed on {}", event, e);
        }
    }
}

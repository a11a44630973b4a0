package dev.collectives.internal.actuate;

import dev.collectives.internal.engine.Counters;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.transport.AttachmentCache.Statistics;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.world.World;
import dev.collectives.internal.world.WorldStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** Shows the engine's own counters as meters. They are read when a registry asks, so a call pays nothing for them. */
public final class CollectivesMetrics implements MeterBinder {
    private final World world;

    public CollectivesMetrics(World world) {
        this.world = world;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Counters counters = world.engine().counters();
        counters.addListener(calls -> bindCalls(calls, registry));
        FunctionCounter.builder("collectives.wait", counters, all -> all.waitNanos() / 1e9)
                .baseUnit("seconds")
                .description("Time for which callers have yielded or slept while they waited for other ranks")
                .register(registry);
        counters.failures()
                .forEach((cause, count) -> FunctionCounter.builder("collectives.failures", count, Number::doubleValue)
                        .tag("cause", cause)
                        .description("Groups that have failed")
                        .register(registry));
        bindLinks(world.engine().transport(), registry);
        bindCache(world.engine().transport(), registry);
        gauge(
                "collectives.epoch",
                "The world's epoch; 0 while it forms",
                process -> process.status().map(WorldStatus::epoch).orElse(0L),
                registry);
        gauge(
                "collectives.ranks",
                "The ranks of this epoch that are still there",
                process -> process.status()
                        .map(status -> status.processes().size() - status.gone().size())
                        .orElse(0),
                registry);
        gauge(
                "collectives.whole",
                "1 while the world is whole",
                process -> process.status()
                                .filter(status -> status.state() == WorldStatus.State.WHOLE)
                                .isPresent()
                        ? 1
                        : 0,
                registry);
        gauge(
                "collectives.jobs.queued",
                "Jobs that were submitted here and have not begun",
                World::queuedJobs,
                registry);
    }

    private static void bindCalls(Counters.CallCounter calls, MeterRegistry registry) {
        Tags tags = Tags.of("operation", calls.operation(), "algorithm", calls.algorithm());
        FunctionTimer.builder(
                        "collectives.calls",
                        calls,
                        Counters.CallCounter::count,
                        Counters.CallCounter::nanos,
                        TimeUnit.NANOSECONDS)
                .tags(tags)
                .description("Finished calls")
                .register(registry);
        FunctionCounter.builder("collectives.data", calls, Counters.CallCounter::bytes)
                .tags(tags)
                .baseUnit("bytes")
                .description("The larger buffer of each finished call")
                .register(registry);
    }

    private static void bindLinks(Transport transport, MeterRegistry registry) {
        for (LinkKind link : LinkKind.values()) {
            Map<String, ToLongFunction<TrafficCounters>> directions =
                    Map.of("sent", traffic -> traffic.sent(link), "received", traffic -> traffic.received(link));
            directions.forEach((direction, bytes) -> FunctionCounter.builder(
                            "collectives.link",
                            transport,
                            all -> all.traffic().stream().mapToLong(bytes).sum())
                    .tags("link", link.tag(), "direction", direction)
                    .baseUnit("bytes")
                    .description("Payload to and from other ranks")
                    .register(registry));
        }
    }

    private static void bindCache(Transport transport, MeterRegistry registry) {
        Map<String, ToLongFunction<Statistics>> events = Map.of(
                "hit",
                Statistics::hits,
                "miss",
                Statistics::misses,
                "eviction",
                Statistics::evictions,
                "invalidation",
                Statistics::invalidations,
                "fallback",
                Statistics::fallbacks);
        events.forEach((event, count) -> FunctionCounter.builder(
                        "collectives.rcache.events", transport, all -> count.applyAsLong(all.attachments()))
                .tag("event", event)
                .description("What has happened in the cache of attached shared buffers")
                .register(registry));
        Gauge.builder(
                        "collectives.rcache.size",
                        transport,
                        all -> all.attachments().bytes())
                .baseUnit("bytes")
                .description("Shared buffers of other ranks that are attached")
                .register(registry);
    }

    private void gauge(String name, String description, ToDoubleFunction<World> value, MeterRegistry registry) {
        Gauge.builder(name, world, value).description(description).register(registry);
    }
}

package dev.collectives.autoconfigure;

import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.world.AdvertisedServices;
import dev.collectives.internal.world.World;
import java.time.Duration;

/**
 * A world that lives as long as an application context. It starts to form when the bean is made, and not with the
 * context's lifecycle, so that other beans may use it while they initialize.
 */
final class ManagedWorld implements AutoCloseable {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

    private final World world;
    private final Runnable shutdown;

    private ManagedWorld(World world, Runnable shutdown) {
        this.world = world;
        this.shutdown = shutdown;
    }

    static ManagedWorld alone(WorldSettings settings, AdvertisedServices services) {
        World world = World.alone(settings, services);
        return new ManagedWorld(world, world::close);
    }

    static ManagedWorld joining(WorldSettings settings, AdvertisedServices services, Discovery discovery) {
        World world = World.open(settings, services);
        Thread forming = Thread.ofPlatform().name("collectives-join").daemon().start(() -> world.form(discovery));
        return new ManagedWorld(world, () -> {
            try (discovery;
                    world) { // They close in reverse order: first the calls and UCX, and then Hazelcast.
                stop(forming);
            }
        });
    }

    World world() {
        return world;
    }

    @Override
    public void close() {
        shutdown.run();
    }

    private static void stop(Thread forming) {
        forming.interrupt();
        try {
            forming.join(STOP_TIMEOUT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}

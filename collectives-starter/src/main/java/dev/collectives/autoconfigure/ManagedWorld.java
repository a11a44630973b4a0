package dev.collectives.autoconfigure;

import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.StaticRendezvous;
import dev.collectives.internal.concurrent.LibraryThreads;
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
        return forming(world, () -> world.form(discovery), discovery::close);
    }

    static ManagedWorld joining(WorldSettings settings, AdvertisedServices services, StaticRendezvous rendezvous) {
        World world = World.open(settings, services);
        return forming(world, () -> world.form(rendezvous), () -> {});
    }

    private static ManagedWorld forming(World world, Runnable form, Runnable closeDiscovery) {
        Thread forming = LibraryThreads.start("collectives-join", form);
        return new ManagedWorld(world, () -> {
            try (world) {
                stop(forming);
            } finally {
                closeDiscovery.run();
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

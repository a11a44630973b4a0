package dev.collectives.autoconfigure;

import dev.collectives.internal.world.World;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/**
 * Gives the world up if an operator still hangs when the context is about to destroy its beans. Those that use the
 * world are destroyed before it, and each would otherwise wait for the operator until the timeout of a call.
 */
final class HungOperatorGuard implements SmartLifecycle {
    private final ConfigurableApplicationContext context;
    private final World world;
    private volatile boolean running;

    HungOperatorGuard(ConfigurableApplicationContext context, World world) {
        this.context = context;
        this.world = world;
    }

    /** It stops last, so that a slow operator has the time of a graceful shutdown. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        if (context.isClosed()) {
            world.engine().closeIfHeldUp();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}

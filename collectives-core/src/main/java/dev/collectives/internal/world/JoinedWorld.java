package dev.collectives.internal.world;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.ElasticRunner;

/** The public face of a {@link World} that a builder has joined. */
final class JoinedWorld implements CollectiveWorld {
    private final World world;

    JoinedWorld(World world) {
        this.world = world;
    }

    @Override
    public CollectiveTemplate template() {
        return world.template();
    }

    @Override
    public CollectiveCluster cluster() {
        return world.cluster();
    }

    @Override
    public ElasticRunner elastic() {
        return world.elasticRunner();
    }

    @Override
    public void close() {
        world.close();
    }
}

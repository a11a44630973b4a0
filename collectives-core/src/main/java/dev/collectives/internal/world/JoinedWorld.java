package dev.collectives.internal.world;

import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.ElasticRunner;

/** The public face of a {@link World} that a builder has joined. */
final class JoinedWorld implements CollectiveWorld {
    private final World world;

    /** There is only one, because it keeps the state of a run that was suspended. */
    private final ElasticRunner elastic;

    JoinedWorld(World world) {
        this.world = world;
        elastic = world.elasticRunner();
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
        return elastic;
    }

    @Override
    public void close() {
        world.close();
    }
}

package dev.collectives;

import dev.collectives.internal.world.WorldBuilder;
import dev.collectives.plan.Planner;
import javax.net.ssl.SSLContext;

/**
 * This process's rank in a world, for a program without Spring. A JVM may hold several worlds, at once or in turn.
 *
 * {@snippet :
 * try (CollectiveWorld world = CollectiveWorld.builder().join()) {
 *     world.template().allReduce(gradient, ReduceOp.AVG);
 * }
 * }
 */
public interface CollectiveWorld extends AutoCloseable {
    /** Returns a builder that starts from the {@code COLLECTIVES_*} variables and {@code collectives.*} system properties. */
    static Builder builder() {
        return WorldBuilder.ofThisProcess();
    }

    /** Returns the template of all ranks. */
    CollectiveTemplate template();

    CollectiveCluster cluster();

    ElasticRunner elastic();

    /** Fails the calls that are pending, and leaves the world. It may be called again. */
    @Override
    void close();

    /**
     * Collects the settings of a world, and joins it.
     *
     * <p>A join returns a world that has formed. Otherwise it throws within {@code collectives.cluster.join-timeout},
     * and leaves nothing open: an {@link IllegalArgumentException} for a setting of this process that cannot work, and
     * a {@link CollectiveException} for any other cause. A rank that fails to start tells the others why.
     */
    interface Builder {
        /**
         * Sets a property, over any variable or system property. Names and values are those of the starter, such as
         * {@code collectives.timeout} and {@code 30s}.
         *
         * @throws IllegalArgumentException if there is no property of that name
         */
        Builder property(String name, String value);

        /** Sets how objects are encoded. Without a codec or the starter, a world refuses to send objects. */
        Builder codec(ObjectCodec codec);

        /** Adds an algorithm to the built-in ones. All ranks must add the same. */
        Builder planner(Planner planner);

        /**
         * Puts every connection under mutual TLS 1.3, on the {@code socket} link. Any process whose certificate the
         * context trusts can join, so it should trust only an authority of your own.
         *
         * @throws IllegalArgumentException if the context is not initialized, or does not support TLS 1.3
         */
        default Builder tls(SSLContext context) {
            throw new UnsupportedOperationException(getClass().getName() + " does not support TLS");
        }

        /**
         * Joins the world that the settings or the launcher's variables describe. The ranks meet at {@code
         * collectives.cluster.coordinator}. With no such settings or variables, the world has one rank.
         */
        CollectiveWorld join();

        /** Joins a world whose ranks meet through the bootstrap. The arguments replace any rank and size that are set. */
        CollectiveWorld join(int rank, int size, Bootstrap bootstrap);
    }
}

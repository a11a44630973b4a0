package dev.collectives.internal.actuate;

import dev.collectives.CollectiveException;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.world.WorldStatus;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Reports UP when the world is whole, OUT_OF_SERVICE while it forms or recovers, and DOWN when it is broken. It never
 * blocks.
 */
public final class CollectivesHealthIndicator implements HealthIndicator {
    private final Supplier<Optional<WorldStatus>> status;

    public CollectivesHealthIndicator(Supplier<Optional<WorldStatus>> status) {
        this.status = status;
    }

    @Override
    public Health health() {
        return status.get()
                .map(CollectivesHealthIndicator::describe)
                .orElseGet(() ->
                        Health.outOfService().withDetail("state", "forming").build());
    }

    private static Health describe(WorldStatus world) {
        Health.Builder health = switch (world.state()) {
            case WHOLE -> Health.up();
            case RECOVERING -> Health.outOfService().withDetail("state", "recovering");
            case BROKEN -> Health.down();
        };
        if (world.rank() >= 0) {
            health.withDetail("rank", world.rank())
                    .withDetail("epoch", world.epoch())
                    .withDetail("size", world.hosts().size())
                    .withDetail("hosts", world.hosts())
                    .withDetail("links", new TreeMap<>(world.links()));
        }
        health.withDetail("link", world.link().kind().label());
        TlsReport tls = world.link().tlsReport();
        if (tls != null) {
            health.withDetail("tls", tls);
        }
        if (!world.warnings().isEmpty()) {
            health.withDetail("warnings", world.warnings());
        }
        CollectiveException failure = world.failure();
        if (failure != null) {
            health.withException(failure).withDetail("ranksAtFault", failure.ranks());
        }
        return health.build();
    }
}

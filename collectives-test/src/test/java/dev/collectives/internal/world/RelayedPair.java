package dev.collectives.internal.world;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.socket.SocketLink;
import dev.collectives.internal.wire.MemberRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Two ranks on the socket link, each of which reaches the other only through a {@link Relay}. */
final class RelayedPair implements AutoCloseable {
    final List<Relay> relays = new CopyOnWriteArrayList<>();

    private final List<World> worlds;

    /** The ranks dial head to head, because the relays wait until both have. */
    RelayedPair(LinkMode link) throws InterruptedException, ExecutionException {
        WorldSettings plain = link.settings();
        WorldSettings settings = plain.with(plain.timeouts().withFailure(Duration.ofSeconds(3)));
        worlds = List.of(World.open(settings), World.open(settings));
        CountDownLatch bothHaveDialed = new CountDownLatch(2);
        List<CompletableFuture<MemberRecord>> records = List.of(new CompletableFuture<>(), new CompletableFuture<>());
        Joins.results(start(rank -> {
            worlds.get(rank).form(new FixedDiscovery(self -> {
                records.get(rank).complete(behindRelay(self, bothHaveDialed));
                return new Membership(
                        rank, records.stream().map(CompletableFuture::join).toList());
            }));
            return template(rank).rank();
        }));
    }

    CollectiveTemplate template(int rank) {
        return worlds.get(rank).template();
    }

    <T> List<Future<T>> start(IntFunction<T> body) {
        return Stream.of(0, 1).map(rank -> Joins.start(() -> body.apply(rank))).toList();
    }

    @Override
    public void close() throws IOException {
        worlds.forEach(World::close);
        for (Relay relay : relays) {
            relay.close();
        }
    }

    private MemberRecord behindRelay(MemberRecord self, CountDownLatch gate) {
        try {
            Relay relay = new Relay(self.services().get(SocketLink.SERVICE), gate);
            relays.add(relay);
            return self.withServices(Map.of(SocketLink.SERVICE, relay.port()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package dev.collectives.app.connect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.Console;
import dev.collectives.app.node.ConsoleRank;
import dev.collectives.app.process.LocalWorld;
import dev.collectives.app.rank.Jvm;
import dev.collectives.app.rank.Ranks;
import dev.collectives.internal.wire.Secret;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Starts a world on this host for one command, or for one shell. */
final class NewWorld {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    private NewWorld() {}

    /**
     * Returns when the world has formed. It gets a random secret, so that the host's other users cannot run jobs on it.
     */
    static Console start(int size, Jvm jvm) throws InterruptedException {
        LocalWorld world = new LocalWorld(size);
        String secret = UUID.randomUUID().toString();
        List<InetSocketAddress> consoles = world.morePorts().stream()
                .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .toList();
        try {
            Ranks.start(
                    ConsoleRank.class,
                    world,
                    jvm,
                    rank -> Map.of(
                            "COLLECTIVES_CLUSTER_SECRET",
                            secret,
                            "APP_CONSOLEPORT",
                            String.valueOf(consoles.get(rank).getPort())),
                    _ -> "");
            // Requests go to rank 0 first, so that views show the world as rank 0 sees it.
            Console first = new Console(consoles.subList(0, 1), Secret.of(secret), () -> {});
            while (!hasFormed(first)) {
                world.awaitExit(BETWEEN_LOOKS).ifPresent(exit -> {
                    throw CommandException.failure(exit.describe());
                });
            }
            String failure = first.status().failure();
            if (failure != null) {
                throw CommandException.failure(failure);
            }
            return new Console(consoles, Secret.of(secret), world::close);
        } catch (RuntimeException | InterruptedException e) {
            world.close();
            throw e;
        }
    }

    private static boolean hasFormed(Console console) {
        try {
            return !console.status().state().equals("forming");
        } catch (CommandException notYetListening) {
            return false;
        }
    }
}

package dev.collectives.app.connect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.node.ConsoleRank;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Starts a world on this host for one command, or for one shell. */
final class WorldLauncher {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private WorldLauncher() {}

    /**
     * Returns when the world has formed. It gets a random secret, so that the host's other users cannot run jobs on it.
     */
    static ConsoleClient start(int size, JvmProfile jvm) throws InterruptedException {
        RankProcesses world = new RankProcesses(size);
        String secret = UUID.randomUUID().toString();
        List<InetSocketAddress> consoles = world.morePorts().stream()
                .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .toList();
        try {
            RankLauncher.start(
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
            ConsoleClient first = new ConsoleClient(consoles.subList(0, 1), secret, () -> {});
            while (!hasFormed(first)) {
                world.awaitExit(POLL_INTERVAL).ifPresent(exit -> {
                    throw CommandException.failure(exit.describe());
                });
            }
            String failure = first.status().failure();
            if (failure != null) {
                throw CommandException.failure(failure);
            }
            return new ConsoleClient(consoles, secret, world::close);
        } catch (RuntimeException | InterruptedException e) {
            world.close();
            throw e;
        }
    }

    private static boolean hasFormed(ConsoleClient console) {
        try {
            return !console.status().isForming();
        } catch (CommandException notYetListening) {
            return false;
        }
    }
}

package dev.collectives.app.connect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.Deadline;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.tooling.SocketSecurity;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Starts a world on this host for one command, or for one shell. */
final class WorldLauncher {
    /** A rank's join timeout starts only when its JVM has started, and its report says more than the launcher's. */
    private static final Duration START_UP_ALLOWANCE = Duration.ofMinutes(2);

    private WorldLauncher() {}

    /**
     * Returns when the world has formed. It gets a random secret, so that the host's other users cannot run jobs on it.
     */
    static ConsoleClient start(
            Class<? extends RankProgram<String>> node,
            int size,
            JvmProfile jvm,
            Environment environment,
            SocketSecurity security)
            throws InterruptedException {
        Deadline deadline = Deadline.after(joinTimeout(environment).plus(START_UP_ALLOWANCE), System::nanoTime);
        RankProcesses world = new RankProcesses(size);
        String secret = UUID.randomUUID().toString();
        List<InetSocketAddress> consoles = world.morePorts().stream()
                .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .toList();
        try {
            RankLauncher.start(
                    node,
                    world,
                    jvm,
                    rank -> Map.of(
                            "COLLECTIVES_CLUSTER_SECRET",
                            secret,
                            "APP_CONSOLEPORT",
                            String.valueOf(consoles.get(rank).getPort())),
                    _ -> "");
            // Requests go to rank 0 first, so that views show the world as rank 0 sees it.
            ConsoleClient first = new ConsoleClient(consoles.subList(0, 1), secret, security, () -> {});
            awaitFormed(first, world::awaitExit, deadline);
            String failure = first.status().failure();
            if (failure != null) {
                throw CommandException.failure(failure);
            }
            return new ConsoleClient(consoles, secret, security, world::close);
        } catch (RuntimeException | InterruptedException e) {
            world.close();
            throw e;
        }
    }

    /** Waits up to a timeout for any rank to exit. */
    interface Exits {
        Optional<RankProcesses.Exit> await(Duration timeout) throws InterruptedException;
    }

    static void awaitFormed(ConsoleClient console, Exits exits, Deadline deadline) throws InterruptedException {
        while (!hasFormed(console)) {
            exits.await(Deadline.POLL_INTERVAL).ifPresent(exit -> {
                throw CommandException.failure(exit.describe());
            });
            if (deadline.hasPassed()) {
                throw CommandException.failure(
                        "the ranks have not formed a world in %s s. On a slow host, raise COLLECTIVES_CLUSTER_JOINTIMEOUT"
                                .formatted(deadline.limit().toSeconds()));
            }
        }
    }

    /** The ranks read the same variable, and report a value that is wrong. */
    private static Duration joinTimeout(Environment environment) {
        Duration standard = new CollectivesProperties.Cluster().getJoinTimeout();
        try {
            Duration given = Binder.get(environment)
                    .bind("collectives.cluster.join-timeout", Duration.class)
                    .orElseGet(() -> standard);
            return given.isPositive() ? given : standard;
        } catch (BindException e) {
            return standard;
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

package dev.collectives.app.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.CollectiveException;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.launch.FreePorts;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.rank.Ranks;
import dev.collectives.internal.cluster.hazelcast.JoinSettings;
import dev.collectives.internal.cluster.hazelcast.MemberSettings;
import dev.collectives.internal.cluster.hazelcast.Onlooker;
import dev.collectives.internal.wire.Secret;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Finds a command its world: the shell's, a running one, or one that is started for it. */
@Component
public final class Worlds {
    public static final int USUAL_RANKS = 2;

    private static final Duration TO_ATTACH = Duration.ofSeconds(30);
    private static final int USUAL_PORT = 5701;

    private final Environment environment;
    private @Nullable Console kept;

    Worlds(Environment environment) {
        this.environment = environment;
    }

    /** Whether the command is for a world that runs already. */
    public boolean isLive(Target target) {
        return kept != null || target.members() != null;
    }

    public <T> T use(Target target, int ranksIfNew, Function<Console, T> command) {
        if (kept == null) {
            try (Console console = open(target, ranksIfNew)) {
                return command.apply(console);
            }
        }
        if (target.ranks() != null || target.members() != null) {
            throw CommandException.wrongUsage("this shell has its world, so --ranks and --members do not apply");
        }
        return command.apply(kept);
    }

    public Reply ask(Target target, Request request) {
        return use(target, USUAL_RANKS, console -> console.ask(request));
    }

    /** Runs a shell, all of whose commands are for one world. */
    public <T> T keep(Target target, Function<Console, T> shell) {
        return use(target, USUAL_RANKS, console -> {
            kept = console;
            try {
                return shell.apply(console);
            } finally {
                kept = null;
            }
        });
    }

    private Console open(Target target, int ranksIfNew) {
        try {
            return target.members() == null
                    ? start(requireNonNullElse(target.ranks(), ranksIfNew))
                    : attach(target.members());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CommandException.failure("interrupted");
        }
    }

    /** It gets a secret of its own, so that the host's other users cannot run anything on it. */
    private static Console start(int size) throws InterruptedException {
        LocalWorld world = new LocalWorld(size);
        String secret = UUID.randomUUID().toString();
        List<Integer> ports = world.morePorts();
        Console console = new Console(
                ports.stream()
                        .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                        .toList(),
                Secret.of(secret),
                world::close);
        try {
            Ranks.start(
                    ConsoleRank.class,
                    world,
                    true,
                    rank -> Map.of(
                            "COLLECTIVES_CLUSTER_SECRET",
                            secret,
                            "COLLECTIVES_CLUSTER_BINDADDRESS",
                            "127.0.0.1",
                            "APP_CONSOLEPORT",
                            String.valueOf(ports.get(rank))),
                    _ -> "");
            // Only rank 0 is asked at first, so that the views are its own.
            Console first = new Console(
                    List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), ports.getFirst())),
                    Secret.of(secret),
                    () -> {});
            while (!hasFormed(first)) {
                world.awaitExit(Duration.ofMillis(100)).ifPresent(exit -> {
                    throw CommandException.failure(exit.describe());
                });
            }
            String failure = first.status().failure();
            if (failure != null) {
                throw CommandException.failure(failure);
            }
            return console;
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

    private Console attach(String members) throws InterruptedException {
        List<InetSocketAddress> doors =
                Stream.of(members.split(",", -1)).map(Worlds::address).toList();
        Secret secret = Console.secret(environment.getProperty("collectives.cluster.secret"));
        JoinSettings join = new JoinSettings(
                environment
                        .getProperty("collectives.cluster.name", "collectives")
                        .strip(),
                1,
                null,
                TO_ATTACH,
                secret,
                JoinSettings.DEFAULT_FAILURE_TIMEOUT,
                JoinSettings.DEFAULT_RECORD_BYTES);
        try {
            List<InetSocketAddress> nodes =
                    Onlooker.look(
                                    join,
                                    new MemberSettings(
                                            addressTowards(doors),
                                            FreePorts.pick(1).getFirst(),
                                            doors))
                            .stream()
                            .filter(node -> node.services().containsKey(ConsoleServer.SERVICE))
                            .map(node -> new InetSocketAddress(
                                    InetAddress.ofLiteral(node.beacon().host()),
                                    requireNonNull(node.services().get(ConsoleServer.SERVICE))))
                            .toList();
            if (nodes.isEmpty()) {
                throw CommandException.failure(
                        "the world at " + members + " has no process that ./collectives node has started");
            }
            return new Console(nodes, secret, () -> {});
        } catch (CollectiveException | IOException e) {
            throw CommandException.failure("cannot attach to " + members + ": " + e.getMessage());
        }
    }

    public static InetSocketAddress address(String entry) {
        try {
            URI uri = new URI("tcp://" + entry.strip()).parseServerAuthority();
            return InetSocketAddress.createUnresolved(
                    uri.getHost().replaceAll("[\\[\\]]", ""), uri.getPort() < 0 ? USUAL_PORT : uri.getPort());
        } catch (URISyntaxException | RuntimeException e) {
            throw CommandException.wrongUsage(
                    "--members needs host:port entries with commas between them, not '" + entry + "'");
        }
    }

    /** Connecting a datagram socket sends nothing. It only asks the kernel for a route. */
    private static InetAddress addressTowards(List<InetSocketAddress> doors) throws IOException {
        InetSocketAddress known = doors.stream()
                .map(door -> new InetSocketAddress(door.getHostString(), door.getPort()))
                .filter(door -> !door.isUnresolved())
                .findFirst()
                .orElseThrow(() -> new UnknownHostException("no such host"));
        try (DatagramSocket route = new DatagramSocket()) {
            route.connect(known);
            return route.getLocalAddress();
        }
    }
}

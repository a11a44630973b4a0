package dev.collectives.app.process;

import static java.util.stream.Collectors.joining;

import dev.collectives.app.cli.CommandException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** The rank processes of one world on this host. Closing it, Ctrl-C or SIGTERM ends them and all that they started. */
public final class RankProcesses implements AutoCloseable {
    public static final int MAX_RANKS = 1024;
    private static final int REAPING_SECONDS = 5;
    private static final Duration OUTPUT_DRAIN_TIMEOUT = Duration.ofSeconds(1);

    /** How a rank ended. A status above 128 is that of a signal. */
    public record Exit(int rank, int status) {
        public String describe() {
            return "rank " + rank + " failed with status " + status;
        }
    }

    private final String name = "launch-" + UUID.randomUUID();
    private final List<Integer> ports;
    private final int coordinatorPort;
    private final ProcessTree tree;
    private final BlockingQueue<Exit> exits = new LinkedBlockingQueue<>();
    private final List<OutputRelay.Running> relays = new CopyOnWriteArrayList<>();
    private final Thread shutdownHook = new Thread(this::stop, "stop-ranks");
    private volatile boolean stopping;
    private boolean isWholeWorld = true;
    private int spares;

    public RankProcesses(int size) {
        checkSize(size);
        List<Integer> free = FreePorts.pick(size + 1);
        ports = free.subList(0, size);
        coordinatorPort = free.getLast();
        tree = new ProcessTree();
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** Returns a set of one process, which joins the world that its inherited variables describe. */
    public static RankProcesses singleRankOfExternalWorld() {
        RankProcesses part = new RankProcesses(1);
        part.isWholeWorld = false;
        return part;
    }

    /** Returns a set with one more process than ranks. The process that gets no rank waits as a spare. */
    public static RankProcesses withSpare(int ranks) {
        RankProcesses world = new RankProcesses(ranks + 1);
        world.spares = 1;
        return world;
    }

    /** Returns false if the only process joins an external world, where it need not be rank 0. */
    public boolean isWholeWorld() {
        return isWholeWorld;
    }

    public int size() {
        return ports.size();
    }

    /** Returns one more free port for each rank. */
    public List<Integer> morePorts() {
        return FreePorts.pick(2 * size() + 1).stream()
                .filter(port -> port != coordinatorPort && !ports.contains(port))
                .limit(size())
                .toList();
    }

    /** Returns the next rank's exit, or nothing if no rank exits within the timeout. */
    public Optional<Exit> awaitExit(Duration timeout) throws InterruptedException {
        return Optional.ofNullable(exits.poll(timeout.toNanos(), TimeUnit.NANOSECONDS));
    }

    public static void checkSize(int ranks) {
        CommandException.requireRange("--ranks", ranks, 1, MAX_RANKS);
    }

    /** Starts a rank, with the variables that tell it where the others are. */
    public Process start(int rank, ProcessBuilder builder, OutputRelay output, OutputRelay errors) {
        if (isWholeWorld) {
            // Spring reads both spellings, so an inherited one must not compete.
            builder.environment().remove("COLLECTIVES_CLUSTER_BIND_ADDRESS");
            builder.environment().putAll(variables(rank));
        }
        Process process;
        try {
            process = tree.start(builder);
        } catch (IOException e) {
            throw CommandException.failure(String.valueOf(e.getMessage()).strip());
        }
        Thread.Builder threads = Thread.ofPlatform().daemon().name("rank-" + rank);
        relays.add(output.start(process.getInputStream(), threads));
        relays.add(errors.start(process.getErrorStream(), threads));
        var _ = process.onExit().thenAccept(ended -> exits.add(new Exit(rank, ended.exitValue())));
        return process;
    }

    /** Waits until every rank has succeeded or one has failed, ends what still runs, and returns that first failure. */
    public Optional<Exit> await() throws InterruptedException {
        return await(status -> status == 0);
    }

    /** Waits like {@link #await()}, but accepts every exit status that {@code isExpected} accepts. */
    public Optional<Exit> await(IntPredicate isExpected) throws InterruptedException {
        Optional<Exit> failure = firstFailure(isExpected);
        if (tree.terminateAll()) {
            for (OutputRelay.Running relay : relays) {
                relay.awaitRest(System::nanoTime);
            }
        }
        if (stopping) {
            Thread.sleep(
                    Duration.ofMinutes(1)); // A signal stopped the ranks. The JVM is about to halt with its status.
        }
        return failure;
    }

    @Override
    public void close() {
        tree.terminateAll();
        if (!stopping) {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        }
    }

    private Optional<Exit> firstFailure(IntPredicate isExpected) throws InterruptedException {
        for (int running = ports.size(); running > 0; ) {
            Exit exit = exits.poll(REAPING_SECONDS, TimeUnit.SECONDS);
            if (exit == null) {
                tree.refresh();
            } else if (isExpected.test(exit.status())) {
                running--;
            } else {
                return Optional.of(exit);
            }
        }
        return Optional.empty();
    }

    private void stop() {
        stopping = true;
        tree.terminateAll();
        Instant deadline = Instant.now().plus(OUTPUT_DRAIN_TIMEOUT);
        try {
            for (OutputRelay.Running relay : relays) {
                relay.join(Duration.between(Instant.now(), deadline));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Map<String, String> variables(int rank) {
        return Map.of(
                "COLLECTIVES_CLUSTER_SIZE",
                String.valueOf(ports.size() - spares),
                "COLLECTIVES_CLUSTER_RANK",
                spares == 0 ? String.valueOf(rank) : "",
                "COLLECTIVES_CLUSTER_NAME",
                name,
                "COLLECTIVES_CLUSTER_BINDADDRESS",
                "127.0.0.1",
                "COLLECTIVES_CLUSTER_PORT",
                String.valueOf(ports.get(rank)),
                "COLLECTIVES_CLUSTER_MEMBERS",
                ports.stream().map(port -> "127.0.0.1:" + port).collect(joining(",")),
                // Only CollectiveWorld's builder reads this. As cluster.coordinator, it would also apply to Spring
                // ranks.
                "COLLECTIVES_LAUNCH_COORDINATOR",
                "127.0.0.1:" + coordinatorPort);
    }
}

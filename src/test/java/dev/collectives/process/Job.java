package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A set of processes that a test starts one by one, as a scheduler would. Closing the job kills those that still run.
 */
final class Job implements AutoCloseable {
    /** How the ranks are linked. */
    enum Link {
        SHARED_MEMORY("collectives.shared-memory.enabled=true"),
        TCP("collectives.ucx.transports=tcp");

        final String property;

        Link(String property) {
            this.property = property;
        }
    }

    private static final int FIRST_PORT = 10_000;
    private static final int BLOCK_SIZE = 120;
    private static final int BLOCKS = 160;
    private static final AtomicInteger NEXT_BLOCK =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(BLOCKS));

    private final Class<?> main;
    private final List<String> arguments = new ArrayList<>();
    private final List<RankProcess> started = new ArrayList<>();

    Job(Class<?> main, int size, String... properties) {
        this.main = main;
        arguments.addAll(options(
                "collectives.cluster.size=" + size,
                "collectives.cluster.port=" + freePorts(),
                "spring.main.banner-mode=off"));
        arguments.addAll(options(properties));
    }

    /**
     * Returns the first of 120 free ports in a row, below the kernel's ephemeral range. Blocks are given out in turn,
     * because a test that runs at the same time may not have bound its own yet.
     */
    static int freePorts() {
        return IntStream.generate(() -> FIRST_PORT + NEXT_BLOCK.getAndIncrement() % BLOCKS * BLOCK_SIZE)
                .limit(BLOCKS)
                .filter(first -> IntStream.range(first, first + BLOCK_SIZE).allMatch(Job::isFree))
                .findFirst()
                .orElseThrow();
    }

    /** Returns the property by which ranks on loopback meet without Hazelcast. They start sooner, but take no spares. */
    static String coordinator() {
        return "collectives.cluster.coordinator=127.0.0.1:" + freePorts();
    }

    /** Sends the command to all processes, and then returns their answers. */
    static List<String> ask(List<RankProcess> members, String command) throws InterruptedException {
        members.forEach(member -> member.send(command));
        return answers(members);
    }

    static List<String> answers(List<RankProcess> members) throws InterruptedException {
        List<String> answers = new ArrayList<>();
        for (RankProcess member : members) {
            answers.add(member.answer());
        }
        return answers;
    }

    RankProcess start(String... properties) throws IOException {
        return start(command(properties));
    }

    RankProcess startRank(int rank) throws IOException {
        return start("collectives.cluster.rank=" + rank);
    }

    /** Starts a {@code ScriptedRank} for each rank, and returns them in rank order once they have formed a world. */
    List<RankProcess> form(int size) throws IOException, InterruptedException {
        List<RankProcess> ranks = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            ranks.add(startRank(rank));
        }
        assertThat(ask(ranks, "place")).allMatch(place -> place.endsWith("of " + size + " in epoch 1"));
        return ranks;
    }

    ProcessBuilder command(String... properties) {
        ProcessBuilder builder = Commands.probe(main);
        builder.command().addAll(arguments);
        builder.command().addAll(options(properties));
        return builder;
    }

    RankProcess start(ProcessBuilder command) throws IOException {
        started.add(new RankProcess(command));
        return started.getLast();
    }

    List<RankProcess> started() {
        return List.copyOf(started);
    }

    @Override
    public void close() {
        try {
            for (RankProcess member : started) {
                member.kill();
            }
        } catch (InterruptedException e) {
            started.forEach(member -> ProcessHandle.of(member.pid())
                    .filter(_ -> member.isAlive())
                    .ifPresent(ProcessHandle::destroyForcibly));
            Thread.currentThread().interrupt();
        }
    }

    private static List<String> options(String... properties) {
        return Stream.of(properties).map(property -> "--" + property).toList();
    }

    private static boolean isFree(int port) {
        try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}

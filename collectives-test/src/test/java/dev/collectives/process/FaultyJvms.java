package dev.collectives.process;

import dev.collectives.process.RankJvm.Collector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The processes of {@link FaultyRank}, which serve one world after another. Only those that have died are replaced. */
final class FaultyJvms implements AutoCloseable {
    /** The eldest is first. */
    private final Deque<RankJvm> living = new ArrayDeque<>();

    private final Set<String> pids = new HashSet<>();

    /** Returns a process for each rank. The youngest become the victims, so that the eldest live to show a leak. */
    List<RankJvm> cast(Fault fault) throws IOException {
        living.removeIf(jvm -> !jvm.isAlive());
        while (living.size() < fault.size()) {
            living.add(start(fault.link()));
        }
        List<RankJvm> byAge = new ArrayList<>(living);
        RankJvm[] ranks = new RankJvm[fault.size()];
        for (int rank : fault.ranks().reversed()) {
            ranks[rank] = byAge.removeFirst();
        }
        return List.of(ranks);
    }

    int started() {
        return pids.size();
    }

    /** Returns the System V segments that these processes created, and that nobody has attached. */
    List<String> orphanedSegments() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("/proc/sysvipc/shm"));
        List<String> columns = fields(lines.getFirst());
        return lines.stream()
                .filter(line -> pids.contains(fields(line).get(columns.indexOf("cpid")))
                        && fields(line).get(columns.indexOf("nattch")).equals("0"))
                .toList();
    }

    /** Kills all processes. A later {@link #cast} starts new ones. */
    @Override
    public void close() {
        living.forEach(RankJvm::close);
    }

    private RankJvm start(RankJvm.Link link) throws IOException {
        RankJvm.Builder builder = RankJvm.of(FaultyRank.class)
                .link(link)
                .collector(pids.size() % 2 == 0 ? Collector.SERIAL : Collector.G1)
                .flags("-Xmx48m", BusyCarriers.ONE_CARRIER);

        String failureTimeout = System.getProperty("faults.failure-timeout");
        if (failureTimeout != null) {
            builder.property("faults.failure-timeout", failureTimeout);
        }
        RankJvm jvm = builder.start();
        pids.add(String.valueOf(jvm.pid()));
        return jvm;
    }

    private static List<String> fields(String line) {
        return Arrays.asList(line.strip().split(" +"));
    }
}

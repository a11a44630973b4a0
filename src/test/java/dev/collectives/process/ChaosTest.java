package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ElasticKMeans;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Kills, stops and restarts the processes of a k-means job. {@code -Dchaos.faults} and {@code -Dchaos.seed} make a longer run. */
@Tag("slow")
class ChaosTest {
    private static final int SIZE = 4;
    private static final int KILLED = 128 + 9;
    private static final Duration FAILURE_TIMEOUT = Duration.ofSeconds(4);

    private enum Fault {
        KILL,
        KILL_IN_COMMIT,
        PAUSE,
        STOP_UNTIL_EVICTED
    }

    private final ElasticJobLog jobLog = new ElasticJobLog();
    private final List<RankProcess> running = new ArrayList<>();
    private final Map<RankProcess, Instant> stoppedUntil = new HashMap<>();
    private final Map<Fault, Integer> injected = new EnumMap<>(Fault.class);

    private Job job;
    private Path stop;

    static List<Arguments> runs() {
        long seed = Long.getLong("chaos.seed", Soak.SEED);
        int faults = Integer.getInteger("chaos.faults", Soak.ENABLED ? 6 : 4);
        return Soak.sample(
                List.of(
                        Arguments.of(Job.Link.SHARED_MEMORY, seed, faults),
                        Arguments.of(Job.Link.TCP, seed + 1, faults)),
                1);
    }

    @BeforeEach
    void chooseStopFile(@TempDir Path folder) {
        stop = folder.resolve("stop");
    }

    @AfterEach
    void killAll() {
        job.close();
    }

    @ParameterizedTest
    @MethodSource("runs")
    @Timeout(3600)
    void theResultIsThatOfAnUndisturbedRun(Job.Link link, long seed, int faults) throws Exception {
        Random random = new Random(seed);
        startJob(link);
        for (int left = faults; left > 0; left--) {
            List<RankProcess> ranks = new ArrayList<>(awaitWholeWorld());
            Collections.shuffle(ranks, random);
            superviseFor(Duration.ofMillis(random.nextInt(300)));
            Fault fault = Fault.values()[random.nextInt(Fault.values().length)];
            inject(ranks.getFirst(), fault, random);
            // Sometimes a second rank fails during the recovery. It is killed, because two silent ranks of four may
            // rightly end the job.
            if (left > 1 && random.nextInt(3) == 0) {
                superviseFor(Duration.ofMillis(random.nextInt(600))
                        .plus(fault == Fault.STOP_UNTIL_EVICTED ? FAILURE_TIMEOUT.minusMillis(300) : Duration.ZERO));
                inject(ranks.getLast(), Fault.KILL, random);
                left--;
            }
        }
        stopAndVerify();
    }

    @Test
    @Timeout(600)
    void everyRankResumesFromOneStepWhenOneIsKilledAsItCommits() throws Exception {
        Random random = new Random(0);
        startJob(Job.Link.SHARED_MEMORY);
        for (int kill = 0; kill < (Soak.ENABLED ? SIZE : 2); kill++) {
            inject(awaitWholeWorld().getFirst(), Fault.KILL_IN_COMMIT, random);
        }
        stopAndVerify();
    }

    private void startJob(Job.Link link) {
        job = new Job(
                ElasticKMeans.class,
                SIZE,
                link.property,
                "collectives.cluster.failure-timeout=" + FAILURE_TIMEOUT.toSeconds() + "s");
    }

    private void inject(RankProcess victim, Fault fault, Random random) throws Exception {
        System.out.println(fault + " " + victim.pid());
        injected.merge(fault, 1, Integer::sum);
        switch (fault) {
            case KILL -> victim.kill();
            case KILL_IN_COMMIT -> {
                victim.send(String.valueOf(random.nextInt(1000)));
                victim.awaitExit();
            }
            case PAUSE -> pause(victim, Duration.ofMillis(random.nextInt(1500)));
            case STOP_UNTIL_EVICTED -> pause(victim, FAILURE_TIMEOUT.plusMillis(random.nextInt(3000)));
        }
    }

    private void pause(RankProcess victim, Duration time) throws InterruptedException {
        victim.signal("STOP");
        stoppedUntil.put(victim, Instant.now().plus(time));
    }

    private List<RankProcess> awaitWholeWorld() throws Exception {
        do {
            superviseFor(Duration.ofMillis(100));
        } while (!stoppedUntil.isEmpty());
        long step = jobLog.step() + 2;
        for (Instant end = Instant.now().plusSeconds(RankProcess.TIMEOUT_SECONDS);
                jobLog.committedAfter(step).size() < SIZE;
                superviseFor(Duration.ofMillis(100))) {
            if (Instant.now().isAfter(end)) {
                for (RankProcess member : running) {
                    member.signal("QUIT");
                }
                Thread.sleep(1000);
                throw new AssertionError("The job hangs after " + jobLog + ". The test's output has its threads");
            }
        }
        return jobLog.committedAfter(step);
    }

    /**
     * Acts as the scheduler for the given time: resumes stopped processes, and keeps the ranks and one spare running.
     */
    private void superviseFor(Duration time) throws Exception {
        Instant end = Instant.now().plus(time);
        do {
            for (RankProcess member : List.copyOf(running)) {
                if (stoppedUntil.containsKey(member) && Instant.now().isAfter(stoppedUntil.get(member))) {
                    stoppedUntil.remove(member);
                    member.signal("CONT");
                } else if (!member.isAlive()) {
                    assertThat(member.awaitExit())
                            .as("the status of %d", member.pid())
                            .isIn(KILLED, ElasticKMeans.EXCLUDED);
                    running.remove(member);
                }
            }
            while (running.size() <= SIZE) {
                running.add(job.start("stop-file=" + stop));
            }
            Thread.sleep(10);
            jobLog.read(job.started());
        } while (Instant.now().isBefore(end));
    }

    private void stopAndVerify() throws Exception {
        List<RankProcess> ranks = awaitWholeWorld();
        Files.createFile(stop);
        for (RankProcess rank : ranks) {
            assertThat(rank.awaitExit()).isZero();
        }
        job.close();
        jobLog.read(job.started());
        jobLog.verify();

        Set<String> pids = job.started().stream()
                .map(member -> String.valueOf(member.pid()))
                .collect(Collectors.toSet());
        assertThat(Files.readAllLines(Path.of("/proc/sysvipc/shm")))
                .as("segments, with their creators")
                .noneMatch(segment -> pids.contains(segment.strip().split(" +", -1)[4]));
        System.out.println("Survived " + injected + " in " + jobLog);
    }
}

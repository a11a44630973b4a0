package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.collectives.Soak;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints of real processes, which are killed or run out of disk. */
@Tag("slow")
class CheckpointFaultsTest {
    private static final Pattern COMMITTED = Pattern.compile("committed (\\d+)\n");

    private final List<RankJvm> ranks = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void killAll() {
        ranks.forEach(rank ->
                ProcessHandle.of(rank.pid()).filter(_ -> rank.isAlive()).ifPresent(ProcessHandle::destroyForcibly));
        ranks.forEach(RankJvm::kill);
    }

    private RankJvm.Builder rank(String interval) {
        return RankJvm.of(CheckpointingRank.class)
                .property("collectives.elastic.directory", folder)
                .property("collectives.elastic.save-interval", interval);
    }

    @Test
    @Timeout(1800)
    void afterAllRanksAreKilledAnotherNumberResumesFromAWholeCheckpoint() throws Exception {
        SplittableRandom random = new SplittableRandom(Long.getLong("tests.seed", 1));
        long promised = 0;
        int size = 0;
        for (int kills = 0; kills <= Soak.size(5, 100); kills++) {
            size = (size + random.nextInt(3)) % 4 + 1;
            boolean savesEach = random.nextBoolean();
            start(size, savesEach ? "0" : "5ms");
            long resumed = Long.parseLong(ranks.getFirst().await("resumed"));
            assertThat(resumed).as("after %d kills", kills).isGreaterThanOrEqualTo(promised);
            for (RankJvm rank : ranks.subList(1, size)) {
                assertThat(rank.await("resumed")).isEqualTo(String.valueOf(resumed));
            }

            Thread.sleep(random.nextInt(300));
            killAll();
            promised = savesEach ? Math.max(resumed, lastCommit()) : resumed;
        }

        assertThat(promised).isPositive();
        assertThat(folder).isDirectoryNotContaining("glob:**.damaged");
    }

    private void start(int size, String interval) throws IOException {
        ranks.clear();
        int port = RankJvm.freePort();
        for (int rank = 0; rank < size; rank++) {
            ranks.add(rank(interval).rank(rank, size, port).start(String.valueOf(Long.MAX_VALUE)));
        }
    }

    private long lastCommit() {
        return ranks.stream()
                .flatMap(rank -> COMMITTED.matcher(rank.output()).results())
                .mapToLong(line -> Long.parseLong(line.group(1)))
                .max()
                .orElse(0);
    }

    /** The file system has room for two checkpoints, but not for a third beside them. */
    @Test
    void aFullDiskLosesNoCheckpoint() throws Exception {
        assumeTrue(
                System.getenv("CI") != null || System.getProperty("user.name").equals("root"),
                "Mounting a file system needs root");
        String script = """
                mount -t tmpfs -o size=4m tmpfs %1$s && "$@" && mount -o remount,size=8m %1$s && "$@"
                """.formatted(folder);
        ranks.add(
                rank("0").prefix("unshare", "--mount", "sh", "-c", script, "sh").start("10"));

        assertThat(ranks.getFirst().await("ended")).contains("could not be saved", "No space left on device");
        assertThat(ranks.getFirst().await("resumed")).isEqualTo("2");
        assertThat(ranks.getFirst().await("ended")).isEqualTo("10");
    }
}

package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Bootstrap;
import dev.collectives.Clusters;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Elastic jobs that save their commits. The clock stands still, so only the first commit is saved by its interval. */
class CheckpointsTest {
    private final Joins joins = new Joins();

    @TempDir
    Path folder;

    private interface Rank<T> {
        T run(CollectiveWorld world) throws Exception;
    }

    private <T> List<Future<T>> start(int size, String interval, IntFunction<Path> folders, Rank<T> body) {
        List<Bootstrap> places = Joins.exchange(size);
        return IntStream.range(0, size)
                .mapToObj(rank -> Joins.start(() -> {
                    try (CollectiveWorld world = joins.builder()
                            .property(
                                    "collectives.elastic.directory",
                                    folders.apply(rank).toString())
                            .property("collectives.elastic.save-interval", interval)
                            .join(rank, size, places.get(rank))) {
                        return body.run(world);
                    }
                }))
                .toList();
    }

    private <T> List<T> run(int size, String interval, Rank<T> body) throws Exception {
        return Joins.results(start(size, interval, _ -> folder, body));
    }

    /** Adds one to the state in each of so many commits, and returns the state. */
    private static Rank<Long> counting(int commits) {
        return world -> world.elastic()
                .run(long[].class, () -> new long[1], (_, state) -> {
                    for (int i = 0; i < commits; i++) {
                        state.commit(new long[] {state.get()[0] + 1});
                    }
                    return state.get();
                })[0];
    }

    private List<String> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    private Path checkpoint(int commit) {
        return folder.resolve("commit-%012d.checkpoint".formatted(commit));
    }

    @Test
    void theLastCommitIsSavedAndAnyNumberOfRanksResumesFromIt() throws Exception {
        assertThat(run(2, "10s", counting(50))).containsOnly(50L);
        assertThat(run(3, "10s", counting(5))).containsOnly(55L);
        assertThat(run(1, "10s", counting(0))).containsOnly(55L);
        assertThat(files()).hasSize(2).endsWith("commit-000000000055.checkpoint");
    }

    @Test
    void withoutAnIntervalACommitIsOnTheDiskWhenItReturnsOnAnyRank() throws Exception {
        run(
                2,
                "0",
                world -> world.elastic().run(int[].class, () -> new int[1], (group, state) -> {
                    for (int commit = 1; commit <= 5; commit++) {
                        state.commit(new int[] {commit});
                        assertThat(checkpoint(commit)).exists();
                        group.barrier();
                    }
                    return state.get();
                }));

        assertThat(files()).containsExactly("commit-000000000004.checkpoint", "commit-000000000005.checkpoint");
    }

    @Test
    void aCommitThatCameTooEarlyIsSavedOnceTheIntervalHasPassed() throws Exception {
        run(
                1,
                "10s",
                world -> world.elastic().run(int[].class, () -> new int[1], (_, state) -> {
                    state.commit(new int[] {1});
                    Clusters.await().until(() -> Files.exists(checkpoint(1)));
                    state.commit(new int[] {2});
                    state.commit(new int[] {3});
                    assertThat(files()).hasSize(1);
                    Clusters.await().until(() -> {
                        joins.ticker.advance(Duration.ofSeconds(1));
                        return Files.exists(checkpoint(3));
                    });
                    assertThat(checkpoint(2)).doesNotExist();
                    return state.get();
                }));
    }

    @Test
    void aJobThatThrowsKeepsItsLastCommit() throws Exception {
        Future<int[]> failing = start(
                        1,
                        "10s",
                        _ -> folder,
                        world -> world.elastic().<int[]>run(int[].class, () -> new int[1], (_, state) -> {
                            IntStream.rangeClosed(1, 9).forEach(i -> state.commit(new int[] {i}));
                            throw new InterruptedException();
                        }))
                .getFirst();

        assertThat(Joins.failure(failing)).hasCauseInstanceOf(InterruptedException.class);
        assertThat(checkpoint(9)).exists();
    }

    /** With {@code calls}, the survivor needs the other rank again, and cannot recover. Otherwise its job is done. */
    @ParameterizedTest
    @CsvSource({"0,true", "0,false", "1,false"})
    void aSurvivorSavesTheLastCommit(int lost, boolean calls, @TempDir Path elsewhere) throws Exception {
        List<Future<int[]>> ranks = start(
                2,
                "10s",
                rank -> rank == lost ? elsewhere : folder,
                world -> world.elastic().run(int[].class, () -> new int[1], (group, state) -> {
                    IntStream.rangeClosed(1, 9).forEach(i -> state.commit(new int[] {i}));
                    if (group.rank() == lost) {
                        group.receive(TypedBuffer.of(new int[0]), 1 - lost, 0);
                        throw new InterruptedException();
                    }
                    group.send(TypedBuffer.of(new int[0]), lost, 0);
                    Clusters.await().until(() -> Files.exists(elsewhere.resolve("gone")));
                    if (calls) {
                        group.barrier();
                    }
                    return state.get();
                }));
        assertThat(Joins.failure(ranks.get(lost))).isNotNull();
        Files.createFile(elsewhere.resolve("gone"));

        Throwable failure = Joins.failure(ranks.get(1 - lost));
        assertThat(failure != null).as("%s", failure).isEqualTo(calls);
        assertThat(checkpoint(9)).exists();
    }

    @Test
    void aCheckpointThatOnlyOneHostHasIsFound(@TempDir Path elsewhere) throws Exception {
        run(1, "10s", counting(7));

        assertThat(Joins.results(start(3, "10s", rank -> rank == 2 ? folder : elsewhere, counting(1))))
                .containsOnly(8L);
    }

    @Test
    void aDamagedCheckpointFallsBackToTheOneBefore() throws Exception {
        run(1, "0", counting(5));
        Files.write(checkpoint(5), new byte[0]);

        assertThat(run(2, "0", counting(1))).containsOnly(5L);
        assertThat(files())
                .containsExactly(
                        "commit-000000000004.checkpoint",
                        "commit-000000000005.checkpoint.damaged",
                        "commit-000000000006.checkpoint");
    }

    @Test
    void ifNoneOpensOrTheTypeDiffersAllRanksStopAndNoFileChanges() throws Exception {
        run(1, "0", counting(2));
        List<String> before = files();

        assertThat(start(
                        2,
                        "0",
                        _ -> folder,
                        world -> world.elastic().run(int[].class, () -> new int[1], (_, state) -> state.get())))
                .allSatisfy(rank -> assertThat(Joins.failure(rank))
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContainingAll("holds a long[]", "int[]"));
        Files.writeString(checkpoint(1), "not a checkpoint at all, but long enough");
        Files.write(checkpoint(2), new byte[3]);
        assertThat(start(2, "0", _ -> folder, counting(1)))
                .allSatisfy(rank -> assertThat(Joins.failure(rank))
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContainingAll("No checkpoint in " + folder, "damaged"));
        assertThat(files()).isEqualTo(before);
    }

    @Test
    void aSaveThatFailsReachesAllRanksAndTheNextRunGoesOnFromMemory() throws Exception {
        // No file can take the place of a folder that has content.
        Path obstacle = checkpoint(3).resolve("obstacle");

        assertThat(run(2, "0", world -> {
                    assertThatThrownBy(() -> world.elastic().run(long[].class, () -> new long[1], (group, state) -> {
                                if (group.rank() == 0) {
                                    Files.createDirectories(obstacle);
                                }
                                while (true) {
                                    state.commit(new long[] {state.get()[0] + 1});
                                }
                            }))
                            .hasMessageContaining("could not be saved in " + folder);
                    if (world.template().rank() == 0) {
                        Files.delete(obstacle);
                        Files.delete(checkpoint(3));
                    }
                    assertThat(world.template().allReduce(1, ReduceOp.SUM)).isEqualTo(2);
                    return counting(0).run(world);
                }))
                .containsOnly(3L);
        assertThat(files()).containsExactly("commit-000000000002.checkpoint", "commit-000000000003.checkpoint");
    }

    @Test
    void badSettingsAreRefusedByName() throws Exception {
        Path file = Files.createFile(folder.resolve("file"));
        assertThat(Joins.failure(start(1, "0", _ -> file, counting(1)).getFirst()))
                .hasMessageContaining("collectives.elastic.directory");
        assertThat(Joins.failure(start(1, "-1s", _ -> folder, counting(1)).getFirst()))
                .hasMessageContaining("collectives.elastic.save-interval");
        assertThatIllegalArgumentException()
                .isThrownBy(joins.builder().property("collectives.cluster.max-size", "4")::join)
                .withMessageContainingAll("max-size", "Hazelcast");

        List<Bootstrap> places = Joins.exchange(2);
        Future<Integer> without = Joins.sum(() -> joins.builder().join(0, 2, places.getFirst()));
        assertThatThrownBy(() -> joins.builder()
                        .property("collectives.elastic.directory", folder.toString())
                        .join(1, 2, places.getLast()))
                .isInstanceOf(CollectiveMismatchException.class);
        assertThat(Joins.failure(without)).hasMessageContaining("collectives.elastic.directory must be the same");
    }
}

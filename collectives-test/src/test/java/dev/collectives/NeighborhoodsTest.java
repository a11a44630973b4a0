package dev.collectives;

import static dev.collectives.CollectiveTemplate.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.collectives.Clusters.LinkMode;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NeighborhoodsTest {
    private static int[] unwritten(int length) {
        return IntStream.range(0, length).map(_ -> -1).toArray();
    }

    private static NeighborGroup ring(CollectiveTemplate world) {
        return world.cartesian(new int[] {world.size()}, new boolean[] {true});
    }

    @ParameterizedTest
    @CsvSource({"1,SHARED_MEMORY", "2,SHARED_MEMORY", "2,TCP", "3,SHARED_MEMORY"})
    void whatARankSendsDownArrivesFromAboveEvenIfOneRankIsBothNeighbours(int ranks, LinkMode link) {
        link.run(ranks, world -> {
            int rank = world.rank();
            int[] expected = {10 * ((rank + ranks - 1) % ranks) + 1, 10 * ((rank + 1) % ranks)};
            try (NeighborGroup ring = ring(world)) {
                for (CallForm form : CallForm.values()) {
                    int[] sent = {10 * rank, 10 * rank + 1};
                    int[] received = unwritten(2);
                    form.of(ring).neighborAllToAll(TypedBuffer.of(sent), TypedBuffer.of(received));
                    assertThat(received).isEqualTo(expected);
                    form.of(ring).neighborAllToAll(TypedBuffer.of(sent), TypedBuffer.of(sent));
                    assertThat(sent).isEqualTo(expected);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"1,SHARED_MEMORY", "2,SHARED_MEMORY", "2,TCP", "3,SHARED_MEMORY", "3,UCX"})
    void halosLongerThanARingAreExchangedInPlace(int ranks, LinkMode link) {
        int halo = 400_000;
        link.run(ranks, world -> {
            try (NeighborGroup ring = ring(world)) {
                int[] values = IntStream.range(0, 2 * halo)
                        .map(i -> 10 * i + ring.rank())
                        .toArray();
                ring.neighborAllToAll(TypedBuffer.of(values), TypedBuffer.of(values));
                int[] sources = ring.sources();
                assertThat(values)
                        .isEqualTo(IntStream.range(0, 2 * halo)
                                .map(i -> 10 * ((i + halo) % (2 * halo)) + sources[i / halo])
                                .toArray());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aGridListsLowerThenUpperAndLeavesTheBlocksPastAnEdgeAlone(CallForm form) {
        int[][] neighbours = {
            {NO_RANK, 3, 2, 1},
            {NO_RANK, 4, 0, 2},
            {NO_RANK, 5, 1, 0},
            {0, NO_RANK, 5, 4},
            {1, NO_RANK, 3, 5},
            {2, NO_RANK, 4, 3}
        };
        LinkMode.SHARED_MEMORY.run(6, world -> {
            try (NeighborGroup grid = form.of(world.cartesian(new int[] {2, 3}, new boolean[] {false, true}))) {
                int rank = grid.rank();
                assertThat(grid.coordinates()).containsExactly(rank / 3, rank % 3);
                assertThat(grid.coordinates(5)).containsExactly(1, 2);
                assertThat(List.of(grid.rankAt(1, -1), grid.rankAt(0, 7), grid.rankAt(2, 0)))
                        .containsExactly(5, 1, NO_RANK);
                assertThat(grid.sources()).isEqualTo(neighbours[rank]).isEqualTo(grid.destinations());

                int[] received = unwritten(4);
                grid.neighborAllGather(TypedBuffer.of(new int[] {rank}), TypedBuffer.of(received));
                assertThat(received)
                        .isEqualTo(Arrays.stream(neighbours[rank])
                                .map(other -> Math.max(other, -1))
                                .toArray());
                assertThat(grid.withTimeout(Duration.ofSeconds(30)).allReduce(1, ReduceOp.SUM))
                        .isEqualTo(6);
            }
        });
    }

    /** Rank 0 only sends, twice to rank 1; rank 2 has an edge to itself; rank 3 has no edges. */
    private static NeighborGroup graph(CollectiveTemplate world) {
        int[][] sources = {{}, {0, 2, 0}, {2, 0}, {}};
        int[][] destinations = {{1, 2, 1}, {}, {1, 2}, {}};
        return world.graph(sources[world.rank()], destinations[world.rank()]);
    }

    @ParameterizedTest
    @EnumSource
    void aGraphDeliversAlongItsEdgesInTheirOrder(CallForm form) {
        LinkMode.SHARED_MEMORY.run(4, world -> {
            try (NeighborGroup graph = form.of(graph(world))) {
                int rank = graph.rank();
                int[] received = unwritten(graph.sources().length);
                graph.neighborAllGather(TypedBuffer.of(new int[] {rank}), TypedBuffer.of(received));
                assertThat(received).isEqualTo(graph.sources());

                int[] sent = IntStream.range(0, graph.destinations().length)
                        .map(edge -> 10 * rank + edge)
                        .toArray();
                graph.neighborAllToAll(TypedBuffer.of(sent), TypedBuffer.of(received));
                assertThat(received).isEqualTo(new int[][] {{}, {0, 20, 2}, {21, 1}, {}}[rank]);
                assertThat(graph.coordinates()).isEmpty();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void blocksOfAnyLengthLandWhereTheLayoutSays(CallForm form) {
        LinkMode.SHARED_MEMORY.run(4, world -> {
            try (NeighborGroup graph = form.of(graph(world))) {
                int rank = graph.rank();
                TypedBuffer sent = TypedBuffer.of(new int[][] {{1, 2, 3}, {}, {21, 22}, {}}[rank]);
                Layout none = Layout.of();

                int[] received = unwritten(9);
                Layout whole = List.of(
                                none, Layout.of(new long[] {3, 2, 3}, new long[] {6, 4, 0}), Layout.of(2, 3), none)
                        .get(rank);
                graph.neighborAllGatherV(sent, TypedBuffer.of(received), whole);
                assertThat(received)
                        .startsWith(
                                new int[][] {{-1}, {1, 2, 3, -1, 21, 22, 1, 2, 3}, {21, 22, 1, 2, 3, -1}, {-1}}[rank]);

                received = unwritten(4);
                Layout out = List.of(Layout.of(2, 0, 1), none, Layout.of(new long[] {1, 2}, new long[] {1, 0}), none)
                        .get(rank);
                Layout in =
                        List.of(none, Layout.of(2, 1, 1), Layout.of(2, 0), none).get(rank);
                graph.neighborAllToAllV(sent, out, TypedBuffer.of(received), in);
                assertThat(received).startsWith(new int[][] {{-1}, {1, 2, 22, 3}, {21, 22, -1}, {-1}}[rank]);
            }
        });
    }

    @Test
    void anEdgeThatOnlyOneEndNamesIsRefusedOnEveryRank() {
        LinkMode.SHARED_MEMORY.run(3, world -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> world.graph(new int[0], world.rank() == 0 ? new int[] {1} : new int[0]))
                    .withMessageContaining("edges do not agree");
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(3);
        });
    }
}

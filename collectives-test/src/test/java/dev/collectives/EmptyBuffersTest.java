package dev.collectives;

import static dev.collectives.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Clusters.LinkMode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Where no element moves, no type is compared. */
class EmptyBuffersTest {
    private static final List<DataType> TYPES =
            List.of(DataType.INT8, DataType.FLOAT64, DataType.COMPLEX128, DataType.FLOAT16);

    private static TypedBuffer empty(int type) {
        return TypedBuffer.of(new byte[0]).as(TYPES.get(type));
    }

    @ParameterizedTest
    @CsvSource({"BLOCKING,SHARED_MEMORY", "ASYNC,TCP", "PERSISTENT,SHARED_MEMORY"})
    void everyCollectiveTakesEmptyBuffersOfAnyTypes(CallForm form, LinkMode link) {
        link.run(3, world -> {
            try (NeighborGroup ring = world.cartesian(new int[] {3}, new boolean[] {true})) {
                NeighborGroup group = form.of(ring);
                TypedBuffer in = empty(ring.rank());
                TypedBuffer out = empty(ring.rank() + 1);
                Layout none = Layout.of(0, 0, 0);
                group.broadcast(in, 1);
                group.reduce(in, out, SUM, 1);
                group.allReduce(in, out, SUM);
                group.reduceScatter(in, out, SUM);
                group.scan(in, out, SUM);
                group.exclusiveScan(out, out, ReduceOp.AVG);
                group.gather(in, out, 1);
                group.scatter(in, out, 1);
                group.allGather(in, out);
                group.allToAll(in, out);
                group.gatherV(in, out, none, 1);
                group.scatterV(in, none, out, 1);
                group.allGatherV(in, out, none);
                group.allToAllV(in, none, out, none);
                group.reduceScatterV(in, none, out, SUM);
                group.neighborAllGather(in, out);
                group.neighborAllToAll(in, out);
                group.neighborAllGatherV(in, out, Layout.of(0, 0));
                group.neighborAllToAllV(in, Layout.of(0, 0), out, Layout.of(0, 0));
                if (ring.rank() == 0) {
                    group.broadcast(new int[0], 0);
                } else {
                    group.broadcast(new double[0], 0);
                }
                assertThat(ring.allGatherV(in).data().type()).isEqualTo(in.type());
                assertThat(ring.allToAllV(in, none).layout()).isEqualTo(none);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRankWhoseBlockIsEmptyMayGiveItAnyType(CallForm form) {
        LinkMode.SHARED_MEMORY.run(3, world -> {
            CollectiveTemplate group = form.of(world);
            int rank = world.rank();
            Layout layout = Layout.of(1, 0, 1);
            double[] mine = {rank + 1};
            TypedBuffer own = rank == 1 ? empty(0) : TypedBuffer.of(mine);
            for (int root = 0; root < 3; root++) {
                double[] all = new double[2];
                group.gatherV(own, TypedBuffer.of(all), layout, root);
                assertThat(all).isEqualTo(rank == root ? new double[] {1, 3} : new double[2]);
                group.scatterV(TypedBuffer.of(all), layout, own, root);
                assertThat(mine).containsExactly(rank + 1);
            }
            double[] all = new double[2];
            group.allGatherV(own, TypedBuffer.of(all), layout);
            assertThat(all).containsExactly(1, 3);
            group.reduceScatterV(TypedBuffer.of(all), layout, own, ReduceOp.AVG);
            assertThat(mine).containsExactly(rank + 1);

            // Only rank 0 sends, and only rank 2 receives. The buffers of the empty layouts are not empty themselves.
            Layout none = Layout.of(0, 0, 0);
            group.allToAllV(
                    rank == 0 ? own : TypedBuffer.of(new int[5]),
                    rank == 0 ? Layout.of(0, 0, 1) : none,
                    rank == 2 ? own : TypedBuffer.of(new short[5]),
                    rank == 2 ? Layout.of(1, 0, 0) : none);
            assertThat(mine).containsExactly(rank == 1 ? 2 : 1);
        });
    }

    @Test
    void aRankThatSendsNothingReceivesTheTypeOfTheOthers() {
        LinkMode.SHARED_MEMORY.run(3, group -> {
            int rank = group.rank();
            TypedBuffer own = rank == 1 ? TypedBuffer.of(new double[] {1.5, 2.5}) : empty(rank + 1);
            Received gathered = group.allGatherV(own);
            assertThat(gathered.layout()).isEqualTo(Layout.of(0, 2, 0));
            assertThat(gathered.data().type()).isEqualTo(DataType.FLOAT64);
            assertThat(gathered.doubles()).containsExactly(1.5, 2.5);

            Received exchanged = group.allToAllV(own, rank == 1 ? Layout.of(1, 0, 1) : Layout.of(0, 0, 0));
            assertThat(exchanged.data().type()).isEqualTo(DataType.FLOAT64);
            assertThat(exchanged.doubles()).isEqualTo(rank == 1 ? new double[0] : new double[] {1.5 + rank / 2.0});
        });
    }

    @Test
    void anEmptyPartOfAConcatenationMayHaveAnyType() {
        TypedBuffer ints = TypedBuffer.of(new int[3]);
        TypedBuffer joined = TypedBuffer.concat(empty(0), ints, empty(1));

        assertThat(joined.type()).isEqualTo(DataType.INT32);
        assertThat(joined.count()).isEqualTo(3);
        assertThatThrownBy(() -> TypedBuffer.concat(empty(0), ints, TypedBuffer.of(new float[1])))
                .hasMessageContaining("INT32 and FLOAT32");
    }

    @Test
    void emptyCallsOfDifferentTypesOutvoteARankThatMadeAnotherCall() {
        LinkMode.SHARED_MEMORY.runInNewWorld(
                3,
                group -> assertThatThrownBy(() -> {
                            TypedBuffer data = group.rank() == 2 ? TypedBuffer.of(new int[1]) : empty(group.rank());
                            group.allReduce(data, data, SUM);
                        })
                        .isInstanceOfSatisfying(
                                CollectiveMismatchException.class,
                                e -> assertThat(e.ranks()).containsExactly(2)));
    }

    @Test
    void blocksThatHoldElementsMustStillHaveOneType() {
        LinkMode.SHARED_MEMORY.runInNewWorld(
                2,
                group -> assertThatThrownBy(() -> {
                            TypedBuffer own = group.rank() == 0 ? empty(0) : TypedBuffer.of(new long[1]);
                            group.gatherV(own, TypedBuffer.of(new double[1]), Layout.of(0, 1), 0);
                            group.barrier();
                        })
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll(
                                "gatherV(INT64, root 0) sends elements, by rank 1",
                                "gatherV(FLOAT64, root 0) expects 8"));
    }

    @Test
    void anEmptyCallStillDiffersFromALongerOne() {
        LinkMode.SHARED_MEMORY.runInNewWorld(
                2,
                group -> assertThatThrownBy(() -> group.allReduce(new int[group.rank()], SUM))
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("allReduce(0 INT32, SUM)", "allReduce(1 INT32, SUM)"));
    }

    @ParameterizedTest
    @CsvSource({"0,3", "3,0", "2,3"})
    void blocksOfDifferentLengthsAreReportedWithBothLengths(int sent, int expected) {
        LinkMode.SHARED_MEMORY.runInNewWorld(
                2,
                group -> assertThatThrownBy(() -> {
                            TypedBuffer own = sent == 0 ? empty(0) : TypedBuffer.of(new int[group.rank() * sent]);
                            group.gatherV(own, TypedBuffer.of(new int[expected]), Layout.of(0, expected), 0);
                            group.barrier();
                        })
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("sends " + 4 * sent + " bytes", "expects " + 4 * expected + " bytes"));
    }
}

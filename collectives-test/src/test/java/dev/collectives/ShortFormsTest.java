package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShortFormsTest {
    @ParameterizedTest
    @EnumSource
    void arraysReduceInPlace(CallForm form) {
        LinkMode.SHARED_MEMORY.run(3, world -> {
            CollectiveTemplate collectives = form.of(world);
            int rank = collectives.rank();
            double[] doubles = {rank, 0.5};
            float[] floats = {rank, -rank};
            long[] longs = {1L << 40, rank};
            int[] ints = {1 << rank};
            collectives.allReduce(doubles, ReduceOp.AVG);
            collectives.allReduce(floats, ReduceOp.MAX);
            collectives.allReduce(longs, ReduceOp.SUM);
            collectives.allReduce(new int[0], ReduceOp.SUM);
            collectives.allReduce(ints, ReduceOp.BOR);
            assertThat(new Object[] {doubles, floats, longs, ints}).isEqualTo(new Object[] {
                new double[] {1, 0.5}, new float[] {2, 0}, new long[] {3L << 40, 3}, new int[] {7}
            });
        });
    }

    @ParameterizedTest
    @EnumSource
    void arraysAreBroadcast(CallForm form) {
        LinkMode.SHARED_MEMORY.run(3, world -> {
            CollectiveTemplate collectives = form.of(world);
            byte rank = (byte) collectives.rank();
            double[] doubles = {rank};
            float[] floats = {rank};
            long[] longs = {rank};
            int[] ints = {rank};
            byte[] bytes = {rank};
            collectives.broadcast(doubles, 1);
            collectives.broadcast(floats, 2);
            collectives.broadcast(longs, 0);
            collectives.broadcast(ints, 1);
            collectives.broadcast(bytes, 2);
            assertThat(List.of(doubles[0], floats[0], longs[0], ints[0], bytes[0]))
                    .isEqualTo(List.of(1.0, 2f, 0L, 1, (byte) 2));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void scalarsKeepTheirTypeAndSign(int ranks) {
        LinkMode.SHARED_MEMORY.run(ranks, collectives -> {
            assertThat(collectives.allReduce(-0.25, ReduceOp.SUM)).isEqualTo(-0.25 * ranks);
            assertThat(collectives.allReduce(-1.5f, ReduceOp.AVG)).isEqualTo(-1.5f);
            assertThat(collectives.allReduce(-1L << 40, ReduceOp.SUM)).isEqualTo((long) -ranks << 40);
            assertThat(collectives.allReduce(-1 - collectives.rank(), ReduceOp.MIN))
                    .isEqualTo(-ranks);
        });
    }

    @Test
    void aScalarAnArrayAndABufferAreTheSameCall() {
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            int[] value = {collectives.rank() + 1};
            switch (collectives.rank()) {
                case 0 -> value[0] = collectives.allReduce(value[0], ReduceOp.SUM);
                case 1 -> collectives.allReduce(value, ReduceOp.SUM);
                default ->
                    collectives
                            .async()
                            .allReduce(TypedBuffer.of(value), TypedBuffer.of(value), ReduceOp.SUM)
                            .await();
            }
            assertThat(value).containsExactly(6);
        });
    }
}

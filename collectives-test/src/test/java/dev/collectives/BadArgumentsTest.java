package dev.collectives;

import static dev.collectives.ReduceOp.SUM;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Tuning;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Only rank 0 makes each bad call. If the call sent anything or took a sequence number, the next collective would fail.
 */
class BadArgumentsTest {
    private static TypedBuffer ints(int count) {
        return TypedBuffer.of(new int[count]);
    }

    private static void assertRefused(String hint, Runnable call) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(hint);
    }

    private static void onOneRankOfTwo(CallForm form, Consumer<NeighborGroup> badCalls) {
        SharedWorlds.run(LinkMode.SHARED_MEMORY, Tuning.DEFAULT, 2, world -> {
            try (NeighborGroup ring = world.template().cartesian(new int[] {2}, new boolean[] {true})) {
                assertThat(ring.allReduce(1, SUM)).isEqualTo(2);
                if (ring.rank() == 0) {
                    LongSupplier sent = () -> Arrays.stream(Protocol.values())
                            .mapToLong(protocol -> Clusters.bytesSent(world, 1, protocol))
                            .sum();
                    long before = sent.getAsLong();
                    badCalls.accept(form.of(ring));
                    assertThat(sent.getAsLong()).isEqualTo(before);
                }
                assertThat(ring.allReduce(2, SUM)).isEqualTo(4);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void nulls(CallForm form) {
        onOneRankOfTwo(form, group -> {
            assertRefused("input is null", () -> group.allReduce(null, ints(1), SUM));
            assertRefused("output is null", () -> group.reduce(ints(1), null, SUM, 0));
            assertRefused("operator is null", () -> group.scan(ints(1), ints(1), null));
            assertRefused("array is null", () -> group.allReduce((int[]) null, SUM));
            assertRefused("layout of the output is null", () -> group.gatherV(ints(1), ints(2), null, 0));
            assertRefused("data is null", () -> group.send(null, 1, 0));
        });
    }

    @ParameterizedTest
    @EnumSource
    void ranksAndTags(CallForm form) {
        onOneRankOfTwo(form, group -> {
            assertRefused("root is 2", () -> group.broadcast(new int[1], 2));
            assertRefused("root is -1", () -> group.gather(ints(1), ints(2), -1));
            assertRefused("destination is -1", () -> group.send(ints(1), CollectiveTemplate.ANY_SOURCE, 0));
            assertRefused("tag", () -> group.send(ints(1), 1, CollectiveTemplate.ANY_TAG));
            assertRefused("source is 2", () -> group.sendReceive(ints(1), 1, 0, ints(1), 2, 0));
            assertRefused("tag", () -> group.receive(ints(1), 1, -2));
        });
    }

    @ParameterizedTest
    @EnumSource
    void typesAndOperators(CallForm form) {
        TypedBuffer record = ints(2).as(DataType.of(MemoryLayout.structLayout(JAVA_INT, JAVA_INT)));
        onOneRankOfTwo(form, group -> {
            assertRefused("FLOAT32", () -> group.allReduce(ints(1), TypedBuffer.of(new float[1]), SUM));
            assertRefused("AVG is not defined on INT32", () -> group.allReduce(new int[0], ReduceOp.AVG));
            assertRefused("BAND is not defined on FLOAT64", () -> group.allReduce(1.0, ReduceOp.BAND));
            assertRefused("MIN_LOC is not defined", () -> group.allReduce(new long[2], ReduceOp.MIN_LOC));
            assertRefused("SUM is not defined on record", () -> group.allReduce(record, record, SUM));
        });
    }

    @ParameterizedTest
    @EnumSource
    void countsAndLayouts(CallForm form) {
        Layout overlapping = Layout.of(new long[] {2, 2}, new long[] {0, 1});
        onOneRankOfTwo(form, group -> {
            assertRefused("needs 3 elements", () -> group.allReduce(ints(3), ints(2), SUM));
            assertRefused("needs 4 elements", () -> group.allGather(ints(2), ints(3)));
            assertRefused("needs 4 elements", () -> group.reduceScatter(ints(3), ints(2), SUM));
            assertRefused("needs 2 elements", () -> group.neighborAllGather(ints(1), ints(1)));
            assertRefused("equal blocks", () -> group.allToAll(ints(3), ints(3)));
            assertRefused("needs 2 blocks", () -> group.allGatherV(ints(1), ints(3), Layout.of(1, 1, 1)));
            assertRefused("needs 5 elements", () -> group.scatterV(ints(4), Layout.of(2, 3), ints(2), 0));
            assertRefused("needs 5 elements", () -> group.allToAllV(ints(4), Layout.of(2, 3)));
            assertRefused("own block", () -> group.allGatherV(ints(1), ints(4), Layout.of(2, 2)));
            assertRefused("own block", () -> group.allToAllV(ints(2), Layout.of(1, 1), ints(3), Layout.of(2, 1)));
            assertRefused("may not overlap", () -> group.allGatherV(ints(2), ints(4), overlapping));
        });
    }

    @ParameterizedTest
    @EnumSource
    void overlapsThatAreNotInPlace(CallForm form) {
        TypedBuffer all = ints(4);
        ByteBuffer bytes = ByteBuffer.allocate(8);
        TypedBuffer big = TypedBuffer.of(bytes, DataType.INT32);
        TypedBuffer little = TypedBuffer.of(bytes.order(ByteOrder.LITTLE_ENDIAN), DataType.INT32);
        onOneRankOfTwo(form, group -> {
            assertRefused("overlap", () -> group.allReduce(all.slice(0, 3), all.slice(1, 3), SUM));
            assertRefused("overlap", () -> group.allReduce(all.strided(2, 1, 2), all.slice(0, 2), SUM));
            assertRefused(
                    "overlap", () -> group.allReduce(TypedBuffer.concat(all.slice(2, 2), all.slice(0, 2)), all, SUM));
            assertRefused("overlap", () -> group.allReduce(big, little, SUM));
            assertRefused("overlap", () -> group.allGather(all.slice(2, 2), all));
            assertRefused("overlap", () -> group.reduceScatter(all, all.slice(1, 2), SUM));
            assertRefused("overlap", () -> group.sendReceive(all.slice(0, 2), 1, 0, all.slice(1, 2), 1, 0));
        });
    }

    @ParameterizedTest
    @EnumSource
    void memoryThatIsReadOnlyClosedOrAnotherThreads(CallForm form) {
        TypedBuffer readOnly = TypedBuffer.of(ByteBuffer.allocate(4).asReadOnlyBuffer(), DataType.INT32);
        try (Arena arena = Arena.ofConfined()) {
            TypedBuffer foreign = TypedBuffer.of(arena.allocate(4), DataType.INT32);
            onOneRankOfTwo(form, group -> {
                SharedBuffer closed = group.allocate(DataType.INT32, 1);
                closed.close();
                assertRefused("read-only", () -> group.allReduce(ints(1), readOnly, SUM));
                assertRefused("read-only", () -> group.broadcast(readOnly, 1));
                assertRefused("read-only", () -> group.receive(TypedBuffer.concat(ints(1), readOnly), 1, 0));
                assertRefused("closed", () -> group.allReduce(closed, ints(1), SUM));
                assertRefused("closed", () -> group.allGatherV(closed));
                assertRefused("confined", () -> group.broadcast(foreign, 0));
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ASYNC", "PERSISTENT"})
    void confinedMemoryInACallThatDoesNotBlock(CallForm form) {
        onOneRankOfTwo(form, group -> {
            try (Arena arena = Arena.ofConfined()) {
                TypedBuffer confined = TypedBuffer.of(arena.allocate(4), DataType.INT32);
                assertRefused("Arena.ofShared()", () -> group.allReduce(confined, ints(1), SUM));
                assertRefused("Arena.ofShared()", () -> group.broadcast(TypedBuffer.concat(ints(1), confined), 1));
                assertRefused("Arena.ofShared()", () -> group.send(confined, 1, 0));
            }
        });
    }

    @Test
    void groupsObjectsAllocationsAndTimeouts() {
        onOneRankOfTwo(CallForm.BLOCKING, group -> {
            assertRefused("color", () -> group.split(-1, 0));
            assertRefused("2 ranks", () -> group.cartesian(new int[] {3}, new boolean[1]));
            assertRefused("2 ranks", () -> group.cartesian(new int[] {-1, -2}, new boolean[2]));
            assertRefused("periodic flag", () -> group.cartesian(new int[] {2}, new boolean[2]));
            assertRefused("1 dimensions", () -> group.rankAt(0, 0));
            assertRefused("null", () -> group.rankAt((int[]) null));
            assertRefused("rank is 2", () -> group.coordinates(2));
            assertRefused("source is 2", () -> group.graph(new int[] {2}, new int[0]));
            assertRefused("to itself", () -> group.graph(new int[] {0}, new int[0]));
            assertRefused("root is 2", () -> group.objects().broadcast("", String.class, 2));
            assertRefused("needs 2 values", () -> group.objects().scatter(List.of(""), String.class, 0));
            assertRefused("operator is null", () -> group.objects().allReduce("", String.class, null));
            assertRefused("-1 elements", () -> group.allocate(DataType.INT8, -1));
            assertRefused("Cannot allocate", () -> group.allocate(DataType.INT64, Long.MAX_VALUE / 4));
            assertRefused("positive", () -> group.withTimeout(Duration.ZERO));
        });
    }
}

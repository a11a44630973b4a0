package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.engine.Engine;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupsTest {
    /** Returns the world ranks of a group's members, in group order. */
    private static int[] members(CollectiveTemplate group, CollectiveTemplate world) {
        return group.allGatherV(TypedBuffer.of(new int[] {world.rank()})).ints();
    }

    @ParameterizedTest
    @EnumSource
    void aDuplicateHasItsOwnOrderOfCalls(LinkMode link) {
        link.run(3, world -> {
            try (CollectiveGroup copy = world.duplicate()) {
                assertThat(members(copy, world)).containsExactly(0, 1, 2);
                int[] inWorld = {1};
                int[] inCopy = {10};
                if (world.rank() == 0) {
                    CollectiveRequest first = world.async().allReduce(inWorld, ReduceOp.SUM);
                    copy.allReduce(inCopy, ReduceOp.SUM);
                    first.await();
                } else {
                    copy.allReduce(inCopy, ReduceOp.SUM);
                    world.allReduce(inWorld, ReduceOp.SUM);
                }
                assertThat(List.of(inWorld[0], inCopy[0])).containsExactly(3, 30);
            }
        });
    }

    @Test
    void splitOrdersByKeyAndThenByOldRank() {
        int[] colors = {Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 7};
        int[] keys = {Integer.MAX_VALUE, 4, Integer.MIN_VALUE, 4, Integer.MIN_VALUE, 0};
        Map<Integer, int[]> expected =
                Map.of(Integer.MAX_VALUE, new int[] {2, 4, 0}, 0, new int[] {1, 3}, 7, new int[] {5});
        LinkMode.SHARED_MEMORY.run(6, world -> {
            int[] ours = expected.get(colors[world.rank()]);
            CollectiveGroup group = world.split(colors[world.rank()], keys[world.rank()]);
            try (CollectiveGroup nested = group.split(0, 0)) {
                assertThat(group.size()).isEqualTo(ours.length);
                assertThat(ours[group.rank()]).isEqualTo(world.rank());
                assertThat(members(group, world)).isEqualTo(ours);
                group.close();
                assertThat(members(nested, world)).isEqualTo(ours);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void splitByHostKeepsTheRanksOfOneHostTogether(int ranks) {
        LinkMode.SHARED_MEMORY.run(ranks, world -> {
            try (CollectiveGroup host = world.splitByHost()) {
                assertThat(members(host, world))
                        .isEqualTo(IntStream.range(0, ranks).toArray());
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void closingAGroupReleasesAllItsResources(LinkMode link) {
        Clusters.inWorlds(3, link.settings(), world -> {
            Engine engine = world.engine();
            Supplier<Integer> open = () -> engine.locked(engine.transport()::openResources);
            int before = open.get();
            try (CollectiveGroup group = world.template().duplicate()) {
                group.allReduce(new double[100_000], ReduceOp.SUM);
                TypedBuffer token = TypedBuffer.of(new int[1]);
                group.sendReceive(token, (group.rank() + 1) % 3, 0, token, CollectiveTemplate.ANY_SOURCE, 0);
                group.sendReceive(token, group.rank(), 1, token, group.rank(), 1);
                assertThat(open.get()).isGreaterThan(before);
            }
            Clusters.await().until(() -> open.get() == before);
        });
    }

    @Test
    void pendingCallsFinishAfterTheClose() {
        LinkMode.SHARED_MEMORY.run(2, world -> {
            CollectiveGroup group = world.duplicate();
            int[] values = new int[100_000];
            Arrays.fill(values, 1);
            if (world.rank() == 1) {
                world.barrier();
            }
            CollectiveRequest request = group.async().allReduce(values, ReduceOp.SUM);
            group.close();
            if (world.rank() == 0) {
                world.barrier();
            }
            request.await();
            assertThat(values).containsOnly(2);
        });
    }

    @Test
    void aClosedGroupRefusesEveryCall() {
        LinkMode.SHARED_MEMORY.run(2, world -> {
            CollectiveGroup group = world.duplicate();
            CollectiveTemplate view = group.withTimeout(Duration.ofSeconds(30));
            PersistentCollective prepared = group.persistent().barrier();
            TypedBuffer data = TypedBuffer.of(new int[1]);
            group.close();
            group.close();
            List<Runnable> calls = List.of(
                    group::barrier,
                    view::barrier,
                    prepared::start,
                    group::duplicate,
                    () -> group.async().barrier(),
                    () -> group.persistent().barrier(),
                    () -> group.send(data, 0, 0),
                    () -> group.async().receive(data, 0, 0),
                    () -> group.allGatherV(data),
                    () -> group.objects().allGather("", String.class));
            calls.forEach(call ->
                    assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining("closed"));
            prepared.close();
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }
}

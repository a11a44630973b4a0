package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.collectives.Clusters;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests worlds in which one rank announces the capabilities of another release. */
class MixedReleasesTest {
    private static final WorldSettings SETTINGS = Clusters.LinkMode.SHARED_MEMORY.settings();

    /** Returns what each rank returns or throws, in a world whose last rank announces other capabilities. */
    private static List<Object> run(int ranks, UnaryOperator<Capabilities> last, Function<World, Object> body) {
        List<CompletableFuture<MemberRecord>> records = Stream.generate(CompletableFuture<MemberRecord>::new)
                .limit(ranks)
                .toList();
        CyclicBarrier done = new CyclicBarrier(ranks);
        List<FutureTask<Object>> results = IntStream.range(0, ranks)
                .mapToObj(rank -> new FutureTask<Object>(() -> {
                    try (World world = World.open(SETTINGS)) {
                        world.form(new FixedDiscovery(self -> {
                            records.get(rank)
                                    .complete(
                                            rank < ranks - 1
                                                    ? self
                                                    : new MemberRecord(
                                                            self.incarnationId(),
                                                            self.pid(),
                                                            self.placement(),
                                                            self.liveness(),
                                                            true,
                                                            self.agreed(),
                                                            self.ucxAddress(),
                                                            last.apply(self.capabilities())));
                            return new Membership(
                                    rank,
                                    records.stream()
                                            .map(CompletableFuture::join)
                                            .toList());
                        }));
                        try {
                            return body.apply(world);
                        } catch (CollectiveException e) {
                            return e;
                        } finally {
                            done.await();
                        }
                    }
                }))
                .toList();
        results.forEach(task -> Thread.ofPlatform().start(task));
        return results.stream()
                .map(task -> assertDoesNotThrow(() -> task.get()))
                .toList();
    }

    private static UnaryOperator<Capabilities> revising(Predicate<String> changed) {
        return own -> new Capabilities(
                "0.2.0",
                1,
                1,
                own.ucx(),
                own.features(),
                own.algorithms().entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                algorithm -> algorithm.getValue() + (changed.test(algorithm.getKey()) ? 1 : 0))));
    }

    @Test
    void aPairUsesTheNewestVersionAndTheFeaturesThatBothHave() {
        List<Object> seen = run(
                3, own -> new Capabilities("0.5.0", 1, 5, own.ucx(), List.of("telepathy"), own.algorithms()), world -> {
                    assertThat(world.template().allReduce(1, ReduceOp.SUM)).isEqualTo(3);
                    return new Inspector(world)
                            .lanes().orElseThrow().peers().stream()
                                    .map(peer -> peer.wireVersion() + " "
                                            + peer.features().contains("mutual-rings"))
                                    .toList();
                });

        assertThat(seen.getFirst()).isEqualTo(List.of("1 true", "1 false"));
    }

    @Test
    void aGroupWithARankThatLacksWideMeansAndUntypedBlocksDoesWithoutThem() {
        List<Object> seen =
                run(3, own -> own.without(Feature.WIDE_MEANS).without(Feature.UNTYPED_EMPTY_BLOCKS), world -> {
                    int rank = world.template().rank();
                    try (CollectiveGroup part = world.template().split(rank / 2, 0)) {
                        assertThat(part.allReduce(Float.MAX_VALUE, ReduceOp.AVG))
                                .isEqualTo(Float.MAX_VALUE);
                    }
                    float[] values = {Float.MAX_VALUE, rank};
                    world.template().allReduce(values, ReduceOp.AVG);
                    assertThat(values).containsExactly(Float.POSITIVE_INFINITY, 1);
                    world.template()
                            .allReduce(
                                    rank == 0 ? TypedBuffer.of(new long[0]) : TypedBuffer.of(new int[0]),
                                    TypedBuffer.of(new int[0]),
                                    ReduceOp.SUM);
                    return "done";
                });

        assertThat(seen)
                .allSatisfy(failure -> assertThat((CollectiveMismatchException) failure)
                        .hasMessageContainingAll("0 INT64", "0 INT32"));
    }

    @Test
    void compressionIsRefusedByNameOnlyInAGroupThatHasARankWithoutIt() {
        ReduceOp op = ReduceOp.SUM.compressed(DataType.BFLOAT16);
        List<Object> seen = run(3, own -> own.without(Feature.COMPRESSION), world -> {
            try (CollectiveGroup part = world.template().split(world.template().rank() / 2, 0)) {
                if (part.size() == 2) {
                    assertThat(part.allReduce(1f, op)).isEqualTo(2);
                }
            }
            return world.template().allReduce(1f, op);
        });

        assertThat(seen)
                .allSatisfy(failure -> assertThat((CollectiveMismatchException) failure)
                        .hasMessageContainingAll("SUM.compressed(BFLOAT16)", "ranks [2]"));
    }

    @Test
    void aRankThatLacksInlineMessagesGetsAHeaderAndAPayload() {
        List<Object> sent = run(3, own -> own.without(Feature.INLINE_MESSAGES), world -> {
            int[] value = {world.template().rank() == 0 ? 7 : 0};
            if (world.template().rank() > 0) {
                world.template().receive(TypedBuffer.of(value), 0, 0);
                return value[0];
            }
            world.template().send(TypedBuffer.of(value), 1, 0);
            world.template().send(TypedBuffer.of(value), 2, 0);
            return List.of(
                    Clusters.bytesSent(world, 1, Protocol.INLINE), Clusters.bytesSent(world, 2, Protocol.INLINE));
        });

        assertThat(sent).containsExactly(List.of(48L, 52L), 7, 7);
    }

    @Test
    void aRankFiveVersionsAheadIsRefusedByAll() {
        assertThat(run(
                        3,
                        own -> new Capabilities("0.6.0", 2, 6, own.ucx(), own.features(), own.algorithms()),
                        world -> world.template().size()))
                .allSatisfy(refusal -> assertThat((CollectiveMismatchException) refusal)
                        .hasMessageContainingAll(
                                "Ranks 0 and 2", "speaks wire version 1", "release 0.6.0 speaks wire versions 2 to 6"));
    }

    @Test
    void onlyGroupsWithThatRankDoWithoutAnAlgorithmThatItHasRevised() {
        List<Object> chosen = run(3, revising("recursive-doubling"::equals), world -> {
            try (CollectiveGroup part = world.template().split(world.template().rank() / 2, 0)) {
                assertThat(world.template().allReduce(2, ReduceOp.SUM)).isEqualTo(6);
                return Stream.of(world.template(), part)
                        .map(group -> ((DefaultCollectiveTemplate) group)
                                .group()
                                .catalog()
                                .revisions()
                                .containsKey("recursive-doubling"))
                        .toList();
            }
        });

        assertThat(chosen.subList(0, 2)).containsOnly(List.of(false, true));
    }

    @Test
    void anOperationWithNoAlgorithmInCommonFailsOnAllRanks() {
        assertThat(run(2, revising("linear"::equals), world -> {
                    world.template()
                            .gatherV(TypedBuffer.of(new int[1]), TypedBuffer.of(new int[2]), Layout.of(1, 1), 0);
                    return "done";
                }))
                .allSatisfy(refusal -> assertThat((CollectiveMismatchException) refusal)
                        .hasMessageContainingAll("gatherV", "[linear]", "revision"));
    }

    @Test
    void ranksThatConnectInDifferentWaysAreRefused() {
        assertThatThrownBy(() -> LocalCluster.call(
                        2,
                        rank -> new WorldSettings(
                                SETTINGS.timeouts().call(), true, UcxSettings.LOOPBACK.connecting(rank == 1)),
                        world -> world.template().size()))
                .hasMessageContaining(
                        "collectives.ucx.connect must be the same on all ranks, but it is address on ranks [0], and socket on ranks [1]");
    }
}

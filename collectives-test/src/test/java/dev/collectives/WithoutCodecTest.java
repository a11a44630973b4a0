package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.NoCodec;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.world.World;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests a world that has no {@link ObjectCodec}, as one that uses only the core has by default. */
@Timeout(120)
class WithoutCodecTest {
    private static WorldSettings settings(ObjectCodec codec) {
        return new WorldSettings(
                Duration.ofSeconds(60),
                true,
                UcxSettings.LOOPBACK,
                AlgorithmCatalog.BUILT_IN,
                codec,
                Map.of(),
                Tuning.DEFAULT);
    }

    private static void assertRefused(ThrowingCallable call) {
        assertThatIllegalStateException()
                .isThrownBy(call)
                .withMessageContainingAll("ObjectCodec", "CollectiveWorld.Builder.codec", "collectives-starter");
    }

    /** Checks that rank 0's initial state, and then its commit, reach every rank. */
    private static <S> void assertCommits(World world, Class<S> type, S initial, S next) {
        boolean isFirst = world.template().rank() == 0;
        S result = world.elasticRunner().run(type, () -> initial, (_, state) -> {
            assertThat(state.get()).isEqualTo(initial).isNotSameAs(initial);
            state.commit(isFirst ? next : initial);
            return state.get();
        });
        assertThat(result).isEqualTo(next);
    }

    @Test
    void whatNeedsACodecIsRefusedBeforeAnythingIsSent() {
        Clusters.inWorlds(2, settings(NoCodec.INSTANCE), world -> {
            CollectiveTemplate collectives = world.template();
            ObjectCollectives objects = collectives.objects();
            // One rank tries at a time, so anything that it sent would be matched with the other's allreduce.
            for (int rank = 0; rank < 2; rank++) {
                if (collectives.rank() == rank) {
                    assertRefused(() -> objects.broadcast("a", String.class, 0));
                    assertRefused(() -> objects.gather("a", String.class, 0));
                    assertRefused(() -> objects.scatter(List.of("a", "b"), String.class, 0));
                    assertRefused(() -> objects.allGather("a", String.class));
                    assertRefused(() -> objects.allReduce("a", String.class, String::concat));
                    assertRefused(() -> world.elasticRunner().run(String.class, () -> "a", (_, state) -> state.get()));
                    assertRefused(() ->
                            world.elasticRunner().run(String[].class, () -> new String[0], (_, state) -> state.get()));
                }
                assertThat(collectives.allReduce(collectives.rank() + 1, ReduceOp.SUM))
                        .isEqualTo(3);
            }
        });
    }

    @Test
    void elasticStateOfArraysNeedsNoCodec() {
        Clusters.inWorlds(2, settings(NoCodec.INSTANCE), world -> {
            assertCommits(world, byte[].class, new byte[0], new byte[] {1, -2});
            assertCommits(world, char[].class, new char[1], new char[] {'a', '\uffff'});
            assertCommits(world, short[].class, new short[1], new short[] {1, Short.MIN_VALUE});
            assertCommits(world, int[].class, new int[1], new int[] {1, Integer.MIN_VALUE});
            assertCommits(world, long[].class, new long[1], new long[] {1, Long.MIN_VALUE});
            assertCommits(world, float[].class, new float[1], new float[] {-0f, Float.NaN});
            assertCommits(world, double[].class, new double[1], new double[] {-0.0, Double.NaN});
            assertCommits(world, boolean[].class, new boolean[1], new boolean[] {true, false, true});
            assertCommits(world, double[][].class, new double[0][], new double[][] {{1.5, 2}, {}, null, {3}});
            assertCommits(world, boolean[][].class, new boolean[1][1], new boolean[][] {{true}, {false, true}});
            assertCommits(world, byte[][][].class, new byte[1][2][3], new byte[][][] {{{1}, null}, null, {{2, 3}}});
        });
    }

    @Test
    void ranksWithAndWithoutACodecShareOnlyWhatTheyEncodeAlike() {
        LocalCluster.call(2, rank -> settings(rank == 0 ? NoCodec.INSTANCE : new TestCodec()), world -> {
            assertCommits(world, double[].class, new double[1], new double[] {1, 2});
            assertThatThrownBy(() -> world.elasticRunner()
                            .run(double[][].class, () -> new double[1][1], (_, state) -> state.get()))
                    .isInstanceOf(CollectiveMismatchException.class)
                    .hasMessageContaining("without a codec");
            return true;
        });
    }
}

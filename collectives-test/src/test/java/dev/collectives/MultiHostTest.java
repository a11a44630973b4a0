package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.SelectionSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.testing.LocalCluster;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gives the ranks different host names, so that a call uses both links at once. */
class MultiHostTest {
    @ParameterizedTest
    @CsvSource({"aabbb,1,true", "abacab,3000,true", "abab,300000,false", "abcca,0,false"})
    @Optimized
    void hierarchicalCallsAreRight(String hosts, int length, boolean tiny) {
        AlgorithmCatalog forced = new AlgorithmCatalog(
                List.of(),
                Stream.of("barrier", "broadcast", "reduce", "allreduce", "allgather")
                        .collect(Collectors.toMap(operation -> operation, _ -> "hierarchical")));
        WorldSettings settings = LinkMode.SHARED_MEMORY.settings(forced, tiny ? Clusters.TINY : Tuning.DEFAULT);
        int size = hosts.length();
        LocalCluster.call(
                size,
                rank -> settings.with(new SelectionSettings(
                        Profile.BUILT_IN, hosts.substring(rank, rank + 1), SelectionSettings.DEFAULT.attachments())),
                process -> {
                    CollectiveTemplate world = process.template();
                    IntFunction<long[]> of = rank ->
                            LongStream.range(0, length).map(i -> i * 100 + rank).toArray();
                    long[] sum = LongStream.range(0, length)
                            .map(i -> i * 100 * size + size * (size - 1) / 2)
                            .toArray();
                    long[] values = of.apply(world.rank());
                    long[] all = new long[size * length];

                    world.allGather(TypedBuffer.of(values), TypedBuffer.of(all));
                    assertThat(all)
                            .isEqualTo(IntStream.range(0, size)
                                    .mapToObj(of)
                                    .flatMapToLong(LongStream::of)
                                    .toArray());
                    world.allReduce(values, ReduceOp.SUM);
                    assertThat(values).isEqualTo(sum);
                    for (int root = 0; root < size; root++) {
                        values = of.apply(world.rank());
                        world.reduce(TypedBuffer.of(values), TypedBuffer.of(values), ReduceOp.SUM, root);
                        world.broadcast(values, root);
                        assertThat(values).isEqualTo(sum);
                    }
                    world.barrier();
                    process.status()
                            .orElseThrow()
                            .links()
                            .forEach((peer, link) -> assertThat(link)
                                    .isEqualTo(
                                            hosts.charAt(peer) == hosts.charAt(world.rank())
                                                    ? "shared memory"
                                                    : "ucx"));
                    return true;
                });
    }
}

package dev.collectives.internal.world;

import static dev.collectives.internal.world.Joins.failure;
import static dev.collectives.internal.world.Joins.results;
import static dev.collectives.internal.world.Joins.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTimeoutException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(LeavesNothingOpen.class)
class BootstrapTest {
    private final Joins joins = new Joins();

    @Test
    void ranksMeetThroughItWhateverRankAndSizeAreSet() throws Exception {
        assertThat(results(start(3, _ -> joins.atCoordinator(7, 9)))).containsExactly(6, 6, 6);
    }

    @Test
    void whatItThrowsIsTheCause() {
        IOException cause = new IOException("the store is down");

        assertThatThrownBy(() -> joins.builder().join(0, 2, _ -> {
                    throw cause;
                }))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining("The Bootstrap threw java.io.IOException: the store is down")
                .hasCause(cause);
    }

    @Test
    void aWrongResultIsNamed() {
        assertRefused(List::of, "returned 1 entries, but the size is 2");
        assertRefused(_ -> null, "returned null");
        assertRefused(mine -> Arrays.asList(mine, null), "Entry 1 that the Bootstrap returned is not from a rank");
        assertRefused(
                mine -> List.of(mine, new byte[] {1, 2, 3}), "Entry 1 that the Bootstrap returned is not from a rank");
        assertRefused(mine -> List.of(mine, mine), "Two processes have rank 0");
    }

    @Test
    void aWorldOfOneCallsItToo() {
        assertThatThrownBy(() -> joins.builder().join(0, 1, mine -> List.of(mine, mine)))
                .hasMessageContaining("returned 2 entries, but the size is 1");
    }

    @Test
    void aRankThatStopsAfterTheExchangeDoesNotHoldTheJoinBeyondItsDeadline() {
        List<Bootstrap> places = Joins.exchange(2);
        CountDownLatch resume = new CountDownLatch(1);
        Future<Integer> stopped = sum(() -> new Joins().builder().join(1, 2, mine -> {
            places.get(1).allGather(mine);
            resume.await();
            throw new IOException("stopped");
        }));
        Future<Integer> waiting = sum(() -> joins.builder()
                .property("collectives.timeout", "365d")
                .property("collectives.cluster.failure-timeout", "100d")
                .join(0, 2, mine -> {
                    List<byte[]> all = places.get(0).allGather(mine);
                    joins.ticker.setSpeed(500);
                    return all;
                }));

        assertThat(failure(waiting))
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("joining");
        resume.countDown();
        assertThat(failure(stopped)).hasMessageContaining("stopped");
    }

    @Test
    void entriesOutOfOrderAreNamed() {
        List<Bootstrap> places = Joins.exchange(2);

        assertThat(IntStream.range(0, 2)
                        .mapToObj(rank -> sum(() -> joins.builder().join(rank, 2, places.get(1 - rank))))
                        .toList())
                .allSatisfy(rank -> assertThat(failure(rank)).hasMessageContaining("the entry of rank 1 in place 0"));
    }

    @Test
    void oneThatNeverReturnsIsInterruptedAtTheDeadline() {
        assertThatThrownBy(() -> joins.builder().join(0, 2, _ -> {
                    joins.ticker.advance(Duration.ofMinutes(2));
                    new CountDownLatch(1).await();
                    return List.of();
                }))
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("The Bootstrap did not return within 120 s");
    }

    @ParameterizedTest
    @CsvSource({
        "ucx.transports, no-such-transport, no-such-transport",
        "cluster.secret, ' ', collectives.cluster.secret",
        "cluster.secret, other, The secret of this process is not that of rank",
        "limits.record-size, 10B, collectives.limits.record-size",
        "algorithm.all-reduce, ring, must be the same on all ranks"
    })
    void allSayWhatIsWrongWithOneRank(String key, String value, String cause) {
        assertThat(start(
                        2, rank -> rank == 1 ? joins.builder().property("collectives." + key, value) : joins.builder()))
                .allSatisfy(rank -> assertThat(failure(rank)).hasMessageContaining(cause));
    }

    @ParameterizedTest
    @CsvSource({"-1, 2", "2, 2", "0, 0"})
    void aRankOutsideTheWorldIsRefused(int rank, int size) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> joins.builder().join(rank, size, List::of))
                .withMessageContaining("the rank is %d and the size is %d", rank, size);
    }

    private void assertRefused(Bootstrap bootstrap, String cause) {
        assertThatThrownBy(() -> joins.builder().join(0, 2, bootstrap))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining(cause);
    }

    private static List<Future<Integer>> start(int size, IntFunction<WorldBuilder> builders) {
        List<Bootstrap> places = Joins.exchange(size);
        return IntStream.range(0, size)
                .mapToObj(rank -> sum(() -> builders.apply(rank).join(rank, size, places.get(rank))))
                .toList();
    }
}

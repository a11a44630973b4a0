package dev.collectives.internal.world;

import static dev.collectives.internal.world.Joins.failure;
import static dev.collectives.internal.world.Joins.results;
import static dev.collectives.internal.world.Joins.sum;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import dev.collectives.internal.time.Timeouts;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LeavesNothingOpen.class)
class CoordinatorTest {
    private static final String SECRET = "collectives.cluster.secret";

    private final Joins joins = new Joins();

    @Test
    void ranksMeetInAnyOrderAndMayJoinAgainAtOnce() throws Exception {
        List<Future<Integer>> ranks = IntStream.of(2, 1, 0)
                .mapToObj(rank -> sum(() -> {
                    joins.atCoordinator(rank, 3).join().close();
                    return joins.atCoordinator(rank, 3).join();
                }))
                .toList();

        assertThat(results(ranks)).containsExactly(6, 6, 6);
    }

    @Test
    void twoWorldsWithDifferentNamesShareOneAddress() throws Exception {
        List<Future<Integer>> ranks = IntStream.of(0, 2, 1, 3)
                .mapToObj(process -> sum(joins.atCoordinator(process % 2, 2)
                        .property("collectives.cluster.name", "job" + process / 2)::join))
                .toList();

        assertThat(results(ranks)).containsExactly(3, 3, 3, 3);
    }

    @Test
    void aPortScanAndGarbageDoNotDisturbIt() throws Exception {
        Future<Integer> first = sum(joins.atCoordinator(0, 2)::join);
        List<Socket> silent = new ArrayList<>();
        try {
            for (int i = 0; i < 200; i++) {
                silent.add(connect());
            }
            connect().close();
            try (Socket reset = connect()) {
                reset.setSoLinger(true, 0);
            }
            try (Socket browser = connect()) {
                browser.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
            }
            Random random = new Random(1);
            for (int length : new int[] {-1, 0, 1, 8, 100, 5000, Integer.MAX_VALUE}) {
                byte[] noise = new byte[Math.clamp(length, 0, 5000)];
                random.nextBytes(noise);
                try (Socket socket = connect()) {
                    socket.getOutputStream()
                            .write(ByteBuffer.allocate(4 + noise.length)
                                    .putInt(length)
                                    .put(noise)
                                    .array());
                }
            }
            silent.add(connect());
            new DataOutputStream(silent.getLast().getOutputStream()).writeInt(100);

            assertThat(results(List.of(first, sum(joins.atCoordinator(1, 2)::join))))
                    .containsExactly(3, 3);
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    @Test
    void aWrongOrMissingSecretIsRefusedAndTheWorldStillForms() throws Exception {
        Future<Integer> first = sum(joins.atCoordinator(0, 2).property(SECRET, "right")::join);

        assertThat(List.of(joins.atCoordinator(1, 2).property(SECRET, "wrong"), joins.atCoordinator(1, 2)))
                .allSatisfy(stranger -> assertThat(failure(sum(stranger::join)))
                        .hasMessageContaining("The secret of this process is not that of rank 0")
                        .hasMessageNotContaining("right"));
        assertThat(results(List.of(first, sum(joins.atCoordinator(1, 2).property(SECRET, "right")::join))))
                .containsExactly(3, 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void allNameARankThatTwoProcessesHave(int twice) {
        assertThat(refusals(IntStream.of(0, 1, twice)
                        .mapToObj(rank -> sum(joins.atCoordinator(rank, 3)::join))
                        .toList()))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContaining("Two processes have rank " + twice));
    }

    @Test
    void allNameAWrongSizeEvenIfTheyComeLateAndRankZeroHasIt() {
        Future<Integer> first = sum(joins.atCoordinator(0, 2)::join);
        Throwable second = failure(sum(joins.atCoordinator(1, 3)::join));
        Throwable late = failure(sum(joins.atCoordinator(2, 3)::join));

        assertThat(List.of(failure(first), second, late))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContaining("collectives.cluster.size is 3 on rank 1, but 2 on rank 0"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void allSayWhyOneRankFailedToStart(int failing) {
        List<Future<Integer>> ranks = IntStream.range(0, 3)
                .mapToObj(rank -> sum(joins.atCoordinator(rank, 3)
                        .property("collectives.cluster.failure-timeout", rank == failing ? "soon" : "1m")::join))
                .toList();

        assertThat(ranks)
                .allSatisfy(rank -> assertThat(failure(rank))
                        .hasMessageContaining("'soon' is not a valid collectives.cluster.failure-timeout"));
        assertThat(failure(ranks.get(failing))).isInstanceOf(IllegalArgumentException.class);
        assertThat(((CollectiveException) failure(ranks.get(2))).ranks()).containsExactly(failing);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void allNameARecordBeyondTheLimitOfEitherRank(int strict) {
        assertThat(IntStream.range(0, 2)
                        .mapToObj(rank -> sum(joins.atCoordinator(rank, 2)
                                .property("collectives.limits.record-size", rank == strict ? "10B" : "64KB")::join))
                        .toList())
                .allSatisfy(rank -> assertThat(failure(rank)).hasMessageContaining("collectives.limits.record-size"));
    }

    @Test
    void aCoordinatorThatNeverComesIsNamedAtTheDeadline() {
        assertThat(timedOut(sum(joins.atCoordinator(1, 2)::join)))
                .hasMessageContainingAll("No coordinator", "127.0.0.1:" + joins.port, "within 120 s", "refused");
    }

    @Test
    void theCoordinatorNamesTheMissingRanksAtTheDeadline() {
        assertThat(timedOut(sum(joins.atCoordinator(0, 3)::join)).ranks()).containsExactly(1, 2);
    }

    @Test
    void aFailedJoinHasEndedBeforeItsTimeoutPasses() throws IOException {
        Future<Integer> first = sum(joins.atCoordinator(0, 2)::join);
        connect().close();

        joins.ticker.advance(Duration.ofSeconds(119));

        assertThat(failure(first)).isInstanceOf(CollectiveTimeoutException.class);
    }

    @Test
    void rankZeroSaysThatAnotherProgramHoldsThePort() throws Exception {
        try (ServerSocket other = new ServerSocket(joins.port, 1, InetAddress.getLoopbackAddress())) {
            Future<Integer> first = sum(joins.atCoordinator(0, 2)::join);
            try (Socket caller = other.accept()) {
                caller.getOutputStream().write("SSH-2.0\r\n".getBytes(US_ASCII));

                assertThat(failure(first)).hasMessageContaining("another program holds the port");
            }
        }
    }

    @Test
    void anInterruptEndsTheJoin() throws IOException {
        Future<Integer> first = sum(joins.atCoordinator(0, 2)::join);
        try (Socket watcher = connect()) {
            assertThat(watcher.getInputStream().read()).isZero();
            first.cancel(true);

            assertThat(watcher.getInputStream().readAllBytes())
                    .asString(US_ASCII)
                    .contains("coordinator");
        }
    }

    @Test
    void aRecoveryDoesNotWaitForSparesThatCannotCome() throws Exception {
        assertThat(recoverWithoutRankTwo("2")).containsExactly("2 ranks", "2 ranks");
        assertThat(recoverWithoutRankTwo("")).allMatch(result -> result.contains("cannot get replacements"));
    }

    private List<String> recoverWithoutRankTwo(String minSize) throws Exception {
        joins.ticker.setSpeed(1);
        List<Future<String>> ranks = IntStream.range(0, 3)
                .mapToObj(rank -> Joins.start(() -> {
                    try (CollectiveWorld world = joins.atCoordinator(rank, 3)
                            .property("collectives.cluster.min-size", minSize)
                            .property("collectives.cluster.join-timeout", "1d")
                            .join()) {
                        if (rank == 2) {
                            return "left";
                        }
                        world.cluster().recover();
                        return world.template().allReduce(1, ReduceOp.SUM) + " ranks";
                    } catch (CollectiveException e) {
                        return e.getMessage();
                    }
                }))
                .toList();
        return results(ranks).subList(0, 2);
    }

    /** The coordinator waits a while for the rank that never comes, so the clock moves once the others have ended. */
    private List<Throwable> refusals(List<Future<Integer>> ranks) {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> ranks.stream().filter(rank -> !rank.isDone()).count() == 1);
        joins.ticker.advance(Timeouts.JOIN_FAILURE_NOTICE);
        return ranks.stream().map(Joins::failure).toList();
    }

    private CollectiveTimeoutException timedOut(Future<Integer> rank) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> {
                    joins.ticker.advance(Duration.ofSeconds(20));
                    return rank.isDone();
                });
        return (CollectiveTimeoutException) failure(rank);
    }

    private Socket connect() {
        return await().pollDelay(Duration.ZERO)
                .pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .ignoreException(ConnectException.class)
                .until(() -> new Socket(InetAddress.getLoopbackAddress(), joins.port), Socket::isConnected);
    }
}

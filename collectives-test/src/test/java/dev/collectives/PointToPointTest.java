package dev.collectives;

import static dev.collectives.CollectiveTemplate.ANY_SOURCE;
import static dev.collectives.CollectiveTemplate.ANY_TAG;
import static dev.collectives.CollectiveTemplate.NO_RANK;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(LinkMode.class)
class PointToPointTest {
    /** Lengths in ints: empty, short, around the eager limit, and longer than a ring. */
    private static final int[] LENGTHS = {0, 1, 13, 16_383, 16_384, 16_385, 700_001};

    private final LinkMode link;

    PointToPointTest(LinkMode link) {
        this.link = link;
    }

    private static int[] counting(int first, int length) {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) {
            values[i] = first + i;
        }
        return values;
    }

    private static TypedBuffer ints(int... values) {
        return TypedBuffer.of(values);
    }

    @Test
    void aSynchronousMessageOfAnyLengthIsProbedClaimedAndReceived() {
        link.run(2, collectives -> {
            for (int length : LENGTHS) {
                if (collectives.rank() == 0) {
                    collectives.sendSynchronously(ints(counting(1, length)), 1, 7);
                    collectives.send(ints(counting(2, length)), 1, 8);
                    continue;
                }
                for (int tag = 7; tag <= 8; tag++) {
                    Probe expected = new Probe(0, tag, 4L * length);
                    assertThat(collectives.probe(CollectiveTemplate.ANY_SOURCE, CollectiveTemplate.ANY_TAG))
                            .isEqualTo(expected);
                    assertThat(collectives.tryProbe(0, 9)).isEmpty();
                    ClaimedMessage claimed = collectives.claim(0, tag);
                    assertThat(collectives.tryClaim(0, tag)).isEmpty();
                    int[] buffer = new int[length];

                    claimed.receive(ints(buffer)).await();

                    assertThat(claimed.probe()).isEqualTo(expected);
                    assertThat(buffer).isEqualTo(counting(tag - 6, length));
                }
            }
        });
    }

    @Test
    void aMessageOfAnyLengthMayBeShorterThanItsBuffer() {
        link.run(2, collectives -> {
            for (int length : LENGTHS) {
                if (collectives.rank() == 0) {
                    collectives.send(ints(counting(1, length)), 1, 7);
                } else {
                    int[] buffer = new int[length + 3];
                    assertThat(collectives.receive(ints(buffer), 0, 7)).isEqualTo(new Envelope(0, 7, length));
                    assertThat(buffer).isEqualTo(Arrays.copyOf(counting(1, length), length + 3));
                }
            }
        });
    }

    @Test
    void anEmptyMessageMatchesAReceiveOfAnyType() {
        link.run(2, collectives -> {
            double[] buffer = new double[8];
            TypedBuffer nothing = TypedBuffer.of(new byte[0]);
            if (collectives.rank() == 0) {
                collectives.barrier();
                IntStream.of(1, 2, 3).forEach(tag -> collectives.send(nothing, 1, tag));
            } else {
                // One receive is posted before its message comes, and the message with tag 2 is unexpected.
                CollectiveRequest early = collectives.async().receive(TypedBuffer.of(buffer), 0, 1);
                collectives.barrier();
                early.await();
                assertThat(early.envelope()).isEqualTo(new Envelope(0, 1, 0));
                assertThat(collectives.receive(ints(), 0, 3)).isEqualTo(new Envelope(0, 3, 0));
                assertThat(collectives.receive(TypedBuffer.of(buffer), 0, 2)).isEqualTo(new Envelope(0, 2, 0));
            }
            int rank = collectives.rank();
            assertThat(collectives.sendReceive(nothing, rank, 4, TypedBuffer.of(buffer), rank, 4))
                    .isEqualTo(new Envelope(rank, 4, 0));
            assertThat(buffer).containsOnly(0);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 100_000})
    void aMessageThatIsTooLongIsAMismatchAndWritesNothing(int length) {
        link.runInNewWorld(2, collectives -> {
            int[] memory = new int[length];
            assertThatThrownBy(() -> {
                        if (collectives.rank() == 0) {
                            collectives.send(ints(counting(1, length)), 1, 0);
                        } else {
                            collectives.receive(ints(memory).slice(0, length - 1), 0, 0);
                        }
                        collectives.barrier();
                    })
                    .isInstanceOf(CollectiveMismatchException.class)
                    .hasMessageContainingAll("send(" + length + " INT32", "receive(" + (length - 1) + " INT32");
            assertThat(memory).containsOnly(0);
        });
    }

    @Test
    void wildcardsMatchEachSendersMessagesInOrderAndReportTheSource() {
        link.run(4, collectives -> {
            if (collectives.rank() > 0) {
                for (int tag = 0; tag < 200; tag++) {
                    collectives.send(ints(counting(collectives.rank(), tag % 50 == 7 ? 20_000 : 1)), 0, tag);
                }
                return;
            }
            int[] nextTag = new int[4];
            int[] buffer = new int[20_000];
            for (int i = 0; i < 600; i++) {
                Envelope envelope = collectives.receive(ints(buffer), ANY_SOURCE, ANY_TAG);
                assertThat(envelope.source()).isEqualTo(buffer[0]);
                assertThat(envelope.tag()).isEqualTo(nextTag[envelope.source()]++);
            }
        });
    }

    @Test
    void aTagMatchesItsMessageAheadOfEarlierOnes() {
        link.run(2, collectives -> {
            if (collectives.rank() == 0) {
                IntStream.range(0, LENGTHS.length)
                        .mapToObj(tag -> collectives.async().send(ints(counting(tag, LENGTHS[tag])), 1, tag))
                        .toList()
                        .forEach(CollectiveRequest::await);
                return;
            }
            for (int tag = LENGTHS.length - 1; tag >= 0; tag--) {
                int[] buffer = new int[LENGTHS[tag]];
                collectives.receive(ints(buffer), 0, tag);
                assertThat(buffer).isEqualTo(counting(tag, LENGTHS[tag]));
            }
        });
    }

    @Test
    void theOldestReceiveThatMatchesGetsAMessage() {
        link.run(2, collectives -> {
            int peer = 1 - collectives.rank();
            int[] values = new int[3];
            List<CollectiveRequest> receives = List.of(
                    collectives.async().receive(ints(values).slice(0, 1), peer, 5),
                    collectives.async().receive(ints(values).slice(1, 1), ANY_SOURCE, ANY_TAG),
                    collectives.async().receive(ints(values).slice(2, 1), peer, 4));
            assertThatIllegalStateException().isThrownBy(receives.getFirst()::envelope);
            collectives.barrier();
            collectives.send(ints(1), peer, 4);
            collectives.send(ints(2), peer, 4);
            collectives.send(ints(3), peer, 5);
            receives.forEach(CollectiveRequest::await);
            assertThat(values).containsExactly(3, 1, 2);
            assertThat(receives.get(1).envelope()).isEqualTo(new Envelope(peer, 4, 1));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aRankSendsToItself(int ranks) {
        link.run(ranks, collectives -> {
            int self = collectives.rank();
            for (int length : LENGTHS) {
                int[] buffer = new int[length];
                CompletableFuture<Void> received =
                        collectives.async().receive(ints(buffer), ANY_SOURCE, 1).toFuture();
                collectives.send(ints(counting(5, length)), self, 1);
                received.get(30, TimeUnit.SECONDS);
                assertThat(buffer).isEqualTo(counting(5, length));

                CompletableFuture<Void> sent = collectives
                        .async()
                        .send(ints(counting(6, length)), self, 2)
                        .toFuture();
                assertThat(collectives.receive(ints(buffer), self, 2)).isEqualTo(new Envelope(self, 2, length));
                sent.get(30, TimeUnit.SECONDS);
                assertThat(buffer).isEqualTo(counting(6, length));
            }
        });
    }

    @Test
    void aShiftAlongALineTransfersNothingPastItsEnds() {
        link.run(3, collectives -> {
            int rank = collectives.rank();
            int[] received = {-1};
            Envelope envelope = collectives.sendReceive(
                    ints(rank), rank == 2 ? NO_RANK : rank + 1, 0, ints(received), rank == 0 ? NO_RANK : rank - 1, 0);
            assertThat(received).containsExactly(rank - 1);
            assertThat(envelope)
                    .isEqualTo(rank == 0 ? new Envelope(NO_RANK, ANY_TAG, 0) : new Envelope(rank - 1, 0, 1));
            assertThat(collectives.async().send(ints(1), NO_RANK, 0).isDone()).isTrue();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void sendReceiveRotatesARingEvenInOneBuffer(int ranks) {
        link.run(ranks, collectives -> {
            int next = (collectives.rank() + 1) % ranks;
            int previous = (collectives.rank() + ranks - 1) % ranks;
            for (int length : LENGTHS) {
                int[] values = counting(collectives.rank(), length);
                collectives.sendReceive(ints(values), next, 3, ints(values), previous, 3);
                assertThat(values).isEqualTo(counting(previous, length));
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void ranksInARingMayAllSendShortMessagesFirst(int ranks) {
        link.run(ranks, collectives -> {
            sendMany(collectives, (collectives.rank() + 1) % ranks);
            receiveMany(collectives, (collectives.rank() + ranks - 1) % ranks);
        });
    }

    @Test
    void shortMessagesMayBeSentBeforeABarrierAndReceivedAfterIt() {
        link.run(2, collectives -> {
            if (collectives.rank() == 1) {
                sendMany(collectives, 0);
            }
            collectives.barrier();
            if (collectives.rank() == 0) {
                receiveMany(collectives, 1);
            }
        });
    }

    @Test
    void aReceiveFromAnyTakesTheMessageThatWasStoredFirst() {
        link.run(3, collectives -> {
            for (int sender : new int[] {2, 1}) {
                if (collectives.rank() == sender) {
                    collectives.send(ints(sender), 0, 1);
                    collectives.send(ints(0), 0, 2);
                } else if (collectives.rank() == 0) {
                    collectives.receive(ints(0), sender, 2);
                }
                collectives.barrier();
            }
            if (collectives.rank() == 0) {
                assertThat(collectives.receive(ints(0), ANY_SOURCE, ANY_TAG).source())
                        .isEqualTo(2);
                assertThat(collectives.receive(ints(0), ANY_SOURCE, ANY_TAG).source())
                        .isEqualTo(1);
            }
        });
    }

    /** Sends more data than any link can buffer. */
    private static void sendMany(CollectiveTemplate collectives, int peer) {
        IntStream.range(0, 2000).forEach(i -> collectives.send(ints(counting(i, 1000)), peer, 0));
    }

    private static void receiveMany(CollectiveTemplate collectives, int peer) {
        int[] buffer = new int[1000];
        for (int i = 0; i < 2000; i++) {
            collectives.receive(ints(buffer), peer, 0);
            assertArrayEquals(counting(i, 1000), buffer);
        }
    }

    @Test
    void persistentMessagesCarryWhatTheBufferHoldsAtEachStart() {
        link.run(2, collectives -> {
            int peer = 1 - collectives.rank();
            for (int length : new int[] {1, 50_000}) {
                int[] received = new int[length];
                try (SharedBuffer sent = collectives.allocate(DataType.INT32, length);
                        PersistentCollective send = collectives.persistent().send(sent, peer, 0);
                        PersistentCollective receive =
                                collectives.persistent().receive(ints(received), ANY_SOURCE, ANY_TAG)) {
                    for (int round = 0; round < 20; round++) {
                        sent.segment().copyFrom(MemorySegment.ofArray(counting(round + collectives.rank(), length)));
                        send.start();
                        receive.start();
                        send.await();
                        receive.await();
                        assertThat(received).isEqualTo(counting(round + peer, length));
                    }
                }
            }
        });
    }

    @Test
    void messagesAndCollectivesDoNotWaitForEachOther() {
        link.run(2, collectives -> {
            int[] sum = {1};
            int[] message = counting(collectives.rank(), 100_000);
            if (collectives.rank() == 0) {
                CollectiveRequest pendingCall = collectives.async().allReduce(sum, ReduceOp.SUM);
                collectives.send(ints(message), 1, 0);
                pendingCall.await();
                CollectiveRequest pendingSend = collectives.async().send(ints(message), 1, 1);
                collectives.barrier();
                pendingSend.await();
            } else {
                collectives.receive(ints(message), 0, ANY_TAG);
                collectives.allReduce(sum, ReduceOp.SUM);
                collectives.barrier();
                assertThat(collectives.receive(ints(message), 0, ANY_TAG).tag()).isEqualTo(1);
            }
            assertThat(sum).containsExactly(2);
            assertThat(message).isEqualTo(counting(0, 100_000));
        });
    }

    @Test
    void aMessageStaysInItsGroupAndOutlivesItsSendersClose() {
        link.run(2, collectives -> {
            try (CollectiveGroup reversed = collectives.split(0, -collectives.rank())) {
                if (collectives.rank() == 0) {
                    reversed.send(ints(1), 0, 0);
                } else {
                    int[] values = new int[2];
                    collectives.receive(ints(values).slice(0, 1), ANY_SOURCE, ANY_TAG);
                    assertThat(reversed.receive(ints(values).slice(1, 1), ANY_SOURCE, ANY_TAG)
                                    .source())
                            .isEqualTo(1);
                    assertThat(values).containsExactly(2, 1);
                }
            }
            if (collectives.rank() == 0) {
                collectives.send(ints(2), 1, 0);
            }
        });
    }

    @Test
    void severalThreadsExchangeConfinedMemoryWhileAnotherReduces() {
        link.run(2, collectives -> {
            try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
                List<Future<?>> exchanges = IntStream.range(0, 3)
                        .<Future<?>>mapToObj(tag -> threads.submit(() -> exchange(collectives, tag)))
                        .toList();
                IntStream.range(0, 100)
                        .forEach(i -> assertThat(collectives.allReduce(i, ReduceOp.SUM))
                                .isEqualTo(2 * i));
                for (Future<?> exchange : exchanges) {
                    exchange.get();
                }
            }
        });
    }

    private static void exchange(CollectiveTemplate collectives, int tag) {
        int peer = 1 - collectives.rank();
        for (int round = 0; round < 40; round++) {
            int[] values = counting(100 * tag + round, LENGTHS[(tag + round) % (LENGTHS.length - 1)]);
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment received = arena.allocate(JAVA_INT, values.length);
                collectives.sendReceive(
                        TypedBuffer.of(arena.allocateFrom(JAVA_INT, values), DataType.INT32),
                        peer,
                        tag,
                        TypedBuffer.of(received, DataType.INT32),
                        peer,
                        tag);
                assertThat(received.toArray(JAVA_INT)).isEqualTo(values);
            }
        }
    }
}

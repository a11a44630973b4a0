package dev.collectives.mpi;

import static dev.collectives.mpi.Programs.assertFails;
import static dev.collectives.mpi.Programs.committed;
import static dev.collectives.mpi.Programs.direct;
import static dev.collectives.mpi.Programs.intsOf;
import static dev.collectives.mpi.Programs.on;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessagesTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 1000, 100_000})
    void aProbeLeavesItsMessageAndAMatchedProbeKeepsIt(int count) {
        on(2, (world, rank) -> {
            if (rank == 1) {
                world.barrier();
                Request.waitAll(new Request[] {
                    world.iSend(MPI.newIntBuffer(count), count, MPI.INT, 0, 4), world.iSend(direct(9), 1, MPI.INT, 0, 4)
                });
                return;
            }
            assertThat(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG)).isNull();
            world.barrier();
            Status found = world.probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
            assertThat(List.of(found.getSource(), found.getTag(), found.getCount(MPI.INT)))
                    .containsExactly(1, 4, count);
            Message first = new Message();
            assertThat(first.imProbe(1, 4, world).getCount(MPI.INT)).isEqualTo(count);

            int[] later = new int[1];
            world.recv(later, 1, MPI.INT, 1, 4);

            assertThat(later).containsExactly(9);
            assertThat(first.mRecv(new int[count], count, MPI.INT).getCount(MPI.INT))
                    .isEqualTo(count);
            assertFails(MPI.ERR_REQUEST, () -> first.mRecv(later, 1, MPI.INT));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aSynchronousSendEndsOnlyAfterItsMatch(int count) {
        on(2, (world, rank) -> {
            if (rank == 0) {
                Request send = world.isSend(direct(5), count, MPI.INT, 1, 0);
                world.recv(null, 0, MPI.INT, 1, 1);
                assertThat(send.getStatus()).isNull();
                world.barrier();
                send.waitFor();
                world.sSend(new int[1], count, MPI.INT, 1, 0);
            } else {
                world.probe(0, 0);
                world.send(null, 0, MPI.INT, 0, 1);
                world.barrier();
                world.recv(new int[1], 1, MPI.INT, 0, 0);
                assertThat(world.recv(new int[1], 1, MPI.INT, 0, 0).getCount(MPI.INT))
                        .isEqualTo(count);
            }
        });
    }

    @Test
    void aRankThatPollsLetsOthersSendAhead() {
        int ahead = 2000;
        on(3, (world, rank) -> {
            byte[] data = new byte[1024];
            if (rank == 0) {
                while (world.iProbe(2, 0) == null) {
                    assertThat(Thread.interrupted()).isFalse();
                }
                world.recv(data, 1, MPI.BYTE, 2, 0);
            }
            for (int i = 0; i < ahead && rank < 2; i++) {
                if (rank == 1) {
                    world.send(data, data.length, MPI.BYTE, 0, 0);
                } else {
                    world.recv(data, data.length, MPI.BYTE, 1, 0);
                }
            }
            if (rank == 2) {
                world.recv(data, 1, MPI.BYTE, 1, 0);
            }
            if (rank > 0) {
                world.send(data, 1, MPI.BYTE, (rank + 1) % 3, 0);
            }
        });
    }

    @Test
    void aCancelledReceiveTakesNothingAndAMatchedOneIsNotCancelled() {
        on(1, (world, _) -> {
            IntBuffer cell = direct(0);
            Prequest receive = world.recvInit(cell, 1, MPI.INT, MPI.ANY_SOURCE, 0);
            receive.start();
            assertFails(MPI.ERR_REQUEST, receive::start);
            receive.cancel();
            assertThat(receive.waitStatus().isCancelled()).isTrue();

            receive.start();
            world.sSend(new int[] {6}, 1, MPI.INT, 0, 0);
            receive.cancel();

            assertThat(receive.waitStatus().isCancelled()).isFalse();
            assertThat(intsOf(cell)).containsExactly(6);
            assertThat(receive.isNull()).isFalse();
            receive.free();
            assertFails(MPI.ERR_REQUEST, receive::start);
        });
    }

    @Test
    void persistentRequestsReadTheirBuffersAtEachStart() {
        on(2, (world, rank) -> {
            IntBuffer out = direct(0);
            IntBuffer in = direct(0);
            Prequest[] both = {
                world.sSendInit(out, 1, MPI.INT, 1 - rank, 0), world.recvInit(in, 1, MPI.INT, 1 - rank, 0)
            };
            for (int round = 0; round < 3; round++) {
                out.put(0, 10 * round + rank);
                Prequest.startAll(both);
                List<Integer> done = new ArrayList<>();
                for (int[] some = Request.waitSome(both); some != null; some = Request.waitSome(both)) {
                    IntStream.of(some).forEach(done::add);
                }
                assertThat(done).containsExactlyInAnyOrder(0, 1);
                assertThat(intsOf(in)).containsExactly(10 * round + 1 - rank);
            }
            assertThat(Request.testSome(both)).isNull();
        });
    }

    @Test
    void aBufferedSendReturnsAtOnceWhileThereIsRoom() {
        on(1, (world, _) -> {
            int[] data = IntStream.range(0, 100_000).toArray();
            byte[] room = new byte[4 * data.length + MPI.BSEND_OVERHEAD];
            MPI.attachBuffer(room);
            for (int round = 0; round < 2; round++) {
                data[1] = 1;
                world.bSend(data, data.length, MPI.INT, 0, 0);
                data[1] = -1;
                assertFails(MPI.ERR_BUFFER, () -> world.bSend(data, 2000, MPI.INT, 0, 0));
                world.recv(data, data.length, MPI.INT, 0, 0);
                assertThat(data).startsWith(0, 1, 2);
                assertThat(MPI.detachBuffer()).isSameAs(room);
                MPI.attachBuffer(room);
            }
            MPI.detachBuffer();
        });
    }

    @Test
    void badArgumentsHaveTheStandardsClasses() {
        on(2, (world, _) -> {
            int[] two = new int[2];
            Datatype uncommitted = Datatype.createIndexed(new int[] {1}, new int[] {1}, MPI.INT);
            Datatype freed = committed(uncommitted.dup());
            freed.free();
            Intracomm gone = world.dup();
            gone.free();

            assertFails(MPI.ERR_TYPE, () -> world.send(two, 1, uncommitted, 0, 0));
            assertFails(MPI.ERR_TYPE, () -> world.bcast(two, 1, freed, 0));
            assertFails(MPI.ERR_TYPE, () -> Datatype.createContiguous(1, MPI.DATATYPE_NULL));
            assertThat(assertFails(MPI.ERR_TYPE, () -> world.allReduce(two, 2, MPI.FLOAT, MPI.SUM)))
                    .contains("int[]");
            assertFails(MPI.ERR_COMM, gone::barrier);
            assertFails(MPI.ERR_COMM, () -> gone.gatherv(two, 1, MPI.INT, two, two, two, MPI.INT, 0));
            assertFails(MPI.ERR_RANK, () -> world.send(two, 1, MPI.INT, 2, 0));
            assertFails(MPI.ERR_RANK, () -> world.iProbe(-7, 0));
            assertFails(MPI.ERR_ROOT, () -> world.reduce(two, 1, MPI.INT, MPI.SUM, 2));
            assertFails(MPI.ERR_TAG, () -> world.send(two, 1, MPI.INT, 0, MPI.ANY_TAG));
            assertFails(MPI.ERR_COUNT, () -> world.recv(two, -1, MPI.INT, 0, 0));
            assertFails(MPI.ERR_COUNT, () -> world.allGatherv(two, new int[] {-1, 1}, two, MPI.INT));
            assertFails(MPI.ERR_COUNT, () -> Datatype.createVector(-1, 1, 1, MPI.INT));
            assertFails(MPI.ERR_BUFFER, () -> world.send(two, 3, MPI.INT, 0, 0));
            assertFails(MPI.ERR_OP, () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
            assertFails(MPI.ERR_TOPOLOGY, () -> world.neighborAllGather(two, 1, MPI.INT, two, 1, MPI.INT));
            assertFails(MPI.ERR_KEYVAL, () -> world.getAttr(MPI.KEYVAL_INVALID));
            world.barrier();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMessageThatDoesNotFitSaysWhy(boolean tooLong) {
        on(1, (world, _) -> {
            Intracomm own = world.dup();
            assertFails(
                    tooLong ? MPI.ERR_TRUNCATE : MPI.ERR_TYPE,
                    () -> own.sendRecv(
                            new int[2],
                            2,
                            MPI.INT,
                            0,
                            0,
                            new int[2],
                            tooLong ? 1 : 2,
                            tooLong ? MPI.INT : MPI.FLOAT,
                            0,
                            0));
            own.free();
        });
    }
}

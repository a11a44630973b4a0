package dev.collectives.internal.link.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Reduction;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Checks when a pool reuses memory that a receiver has had. The pool has a single data area. */
class RingPoolTest {
    private static final int LONG_MESSAGE_BYTES = 64 << 10;

    private final MemorySegment memory = Arena.ofAuto().allocate(4L * Tuning.DEFAULT.ringBytes(), 4096);
    private final RingPool pool = new RingPool(memory.address(), memory.byteSize(), Tuning.DEFAULT);
    private final Channel first = new Channel();

    @Test
    void aClosedRingIsReusedOnceItsReceiverHasClosedItToo() {
        first.writer.close();
        assertThat(new Channel().slot).isNotSameAs(first.slot);

        first.reader.close();
        assertThat(new Channel().slot).isSameAs(first.slot);
    }

    @Test
    void theRingOfALostReceiverIsReusedOnlyOnceItsProcessHasEnded() {
        first.writer.close();
        first.receiver.gone = true;
        assertThat(new Channel().slot).isNotSameAs(first.slot);

        first.receiver.exited = true;
        assertThat(new Channel().slot).isSameAs(first.slot);
    }

    @Test
    void unreadDataStaysWhileAnotherRingSendsWithoutAnArea() {
        first.send(1);
        Channel second = new Channel();
        byte[] received = new byte[LONG_MESSAGE_BYTES];
        Transfer send = transferOf(filledWith(2));
        Transfer receive = transferOf(received);

        while (!receive.isFinished()) {
            assertThat((!send.isFinished() && second.writer.push(send)) || second.reader.pull(receive))
                    .isTrue();
        }

        assertThat(received).isEqualTo(filledWith(2));
        assertThat(first.receive()).isEqualTo(filledWith(1));
    }

    @Test
    void aLostReceiverThatResumesDoesNotAcceptReusedData() {
        first.send(1);
        first.receiver.gone = true;
        Channel second = new Channel();

        second.send(2);

        assertThat(second.receive()).isEqualTo(filledWith(2));
        assertThatThrownBy(first::receive).isInstanceOf(LinkFailure.class);
    }

    @Test
    void aMulticastIsWrittenOnceAndStaysUntilItsLastReceiverHasReadIt() {
        Channel second = new Channel();
        first.sendAlsoThrough(second, 1);
        assertThat(second.slot.hasArea()).isFalse();
        assertThat(first.receive()).isEqualTo(filledWith(1));

        // The sender goes on until it would have to overwrite the multicast.
        int sent = 0;
        for (; sent < 100 && first.trySend(2); sent++) {
            assertThat(first.receive()).isEqualTo(filledWith(2));
        }
        assertThat(sent).isBetween(1, Tuning.DEFAULT.ringBytes() / LONG_MESSAGE_BYTES);
        first.writer.close();
        first.reader.close();
        Channel third = new Channel();
        third.trySend(3);

        assertThat(third.slot).isNotSameAs(first.slot);
        assertThat(third.slot.hasArea()).isFalse();
        assertThat(second.receive()).isEqualTo(filledWith(1));
    }

    @Test
    void aLostReceiverOfAMulticastGivesUpItsDataAndDoesNotAcceptIt() {
        Channel second = new Channel();
        first.sendAlsoThrough(second, 1);
        first.receive();
        second.receiver.gone = true;
        Channel third = new Channel();

        third.send(2);

        assertThat(third.receive()).isEqualTo(filledWith(2));
        assertThatThrownBy(second::receive).isInstanceOf(LinkFailure.class);
    }

    @Test
    void anAreaStaysWithALostReceiverThatMayStillWriteAReply() {
        Transfer request = transferOf(filledWith(1));
        request.setReply(transferOf(new byte[LONG_MESSAGE_BYTES]));
        first.writer.push(request);
        first.writer.close();
        first.receiver.gone = true;
        Channel second = new Channel();

        second.trySend(2);
        assertThat(second.slot.hasArea()).isFalse();

        first.receiver.exited = true;
        second.trySend(2);
        assertThat(second.slot.hasArea()).isTrue();
    }

    @Test
    void aReplyIsNotOverwrittenBeforeItIsCollected() {
        byte[] answer = new byte[LONG_MESSAGE_BYTES];
        Transfer request = transferOf(filledWith(1));
        request.setReply(transferOf(answer));
        first.writer.push(request);
        byte[] sums = filledWith(2);
        Transfer receive = transferOf(sums);
        receive.reduceOnArrival(Reduction.of(DataType.INT8, ReduceOp.SUM), receive.memory(), 0, true);
        receive.setReply(transferOf(sums));
        first.reader.pull(receive);
        first.reader.close();

        new Channel().trySend(9);
        first.writer.push(request);

        assertThat(request.isFinished()).isTrue();
        assertThat(answer).isEqualTo(sums).isEqualTo(filledWith(3));
    }

    private static byte[] filledWith(int value) {
        byte[] bytes = new byte[LONG_MESSAGE_BYTES];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    private static Transfer transferOf(byte[] bytes) {
        BoundMemory bound = new BoundMemory();
        bound.bind(BaseKind.BYTES, bytes, 0, bytes.length);
        Transfer transfer = new Transfer();
        transfer.bind(bound, 0, bytes.length, 1);
        transfer.start(0);
        return transfer;
    }

    private final class Channel {
        final StubPeer receiver = new StubPeer();
        final RingPool.Slot slot = pool.take(receiver);
        final RingWriter writer = new RingWriter(
                slot,
                new ProtocolSelector<>(RingWriter.PROTOCOLS, Profile.BUILT_IN.transfers(), Tuning.DEFAULT),
                RingPeer.local(1));
        final RingReader reader =
                new RingReader(slot.ring, memory.address(), memory.byteSize(), RingPeer.local(1), () -> {});

        void send(int value) {
            for (Transfer transfer = transferOf(filledWith(value)); !transfer.isFinished(); ) {
                assertThat(writer.push(transfer)).isTrue();
            }
        }

        /** Returns whether the whole message has found room. */
        boolean trySend(int value) {
            Transfer transfer = transferOf(filledWith(value));
            boolean progressed = true;
            while (progressed && !transfer.isFinished()) {
                progressed = writer.push(transfer);
            }
            return transfer.isFinished();
        }

        void sendAlsoThrough(Channel other, int value) {
            Transfer repeated = transferOf(filledWith(value));
            for (Transfer transfer = transferOf(filledWith(value)); !transfer.isFinished(); ) {
                assertThat(writer.push(transfer)).isTrue();
                other.writer.repeat(writer, repeated);
            }
        }

        byte[] receive() {
            byte[] bytes = new byte[LONG_MESSAGE_BYTES];
            for (Transfer transfer = transferOf(bytes); !transfer.isFinished(); ) {
                assertThat(reader.pull(transfer)).isTrue();
            }
            return bytes;
        }
    }

    private static final class StubPeer implements LinkPeer {
        boolean gone;
        boolean exited;

        @Override
        public boolean isGone() {
            return gone;
        }

        @Override
        public boolean hasExited() {
            return exited;
        }

        @Override
        public int id() {
            return 1;
        }

        @Override
        public MemberRecord member() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean shares(Feature feature) {
            return true;
        }

        @Override
        public TrafficCounters traffic() {
            return new TrafficCounters();
        }

        @Override
        public void send(ControlMessage message) {}

        @Override
        public void wake() {}
    }
}

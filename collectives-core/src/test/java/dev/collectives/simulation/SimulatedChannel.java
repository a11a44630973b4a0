package dev.collectives.simulation;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Queue;

/** A channel that writes each transfer in fragments of random length, and holds only a few of them. */
final class SimulatedChannel {
    static final int MAX_FRAGMENT_BYTES = 32 << 10;

    private final SimulatedNetwork network;
    private final SimulatedProcess receiver;
    private final Queue<Fragment> arrived = new ArrayDeque<>();
    private SimulatedProcess sender;
    private int credits;
    private int readOfFirst;

    private record Fragment(long signature, MemorySegment payload) {}

    SimulatedChannel(SimulatedNetwork network, SimulatedProcess receiver) {
        this.network = network;
        this.receiver = receiver;
        credits = 1 + network.loop.random.nextInt(8);
    }

    Sender sendingEnd(SimulatedConnection connection, int peerId) {
        sender = connection.local.process;
        SimulatedNetwork.Pipe pipe = network.new Pipe(sender, receiver);
        return new Sender() {
            @Override
            public boolean push(Transfer transfer) {
                sender.mayPreempt();
                if (connection.isClosed()) {
                    throw new LinkFailure(peerId, "the connection is closed");
                }
                if (credits == 0) {
                    return false;
                }
                credits--;
                Fragment fragment = nextFragment(transfer);
                pipe.send(() -> {
                    arrived.add(fragment);
                    receiver.onArrival();
                });
                return true;
            }

            @Override
            public void close() {}
        };
    }

    Receiver receivingEnd(int peerId) {
        return new Receiver() {
            @Override
            public boolean pull(Transfer transfer) {
                Fragment fragment = arrived.peek();
                if (fragment != null && fragment.signature != transfer.signature()) {
                    throw new SignatureMismatch(peerId, transfer, fragment.signature);
                }
                return fragment != null && deliver(fragment.payload, transfer);
            }

            @Override
            public void close() {}
        };
    }

    private Fragment nextFragment(Transfer transfer) {
        int most = (int) Math.min(MAX_FRAGMENT_BYTES, 1 + network.loop.random.nextLong(2 * transfer.length() + 1));
        long bytes = transfer.fragmentLength(transfer.remaining(), most);
        MemorySegment staging = staging(bytes);
        transfer.copyTo(staging.address(), bytes);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return new Fragment(transfer.signature(), MemorySegment.ofArray(staging.toArray(ValueLayout.JAVA_BYTE)));
    }

    private boolean deliver(MemorySegment payload, Transfer transfer) {
        int bytes = (int) Math.min(payload.byteSize() - readOfFirst, transfer.writable());
        if (bytes > 0) {
            MemorySegment staging = staging(bytes).copyFrom(payload.asSlice(readOfFirst, bytes));
            transfer.deliver(BoundMemory.BY_ADDRESS, staging.address(), bytes);
            readOfFirst += bytes;
        }
        if (readOfFirst < payload.byteSize()) {
            return bytes > 0;
        }
        arrived.remove();
        readOfFirst = 0;
        if (credits++ == 0) {
            network.loop.after(network.delay(), sender::onArrival);
        }
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return true;
    }

    private MemorySegment staging(long bytes) {
        return network.staging.asSlice(0, bytes);
    }
}

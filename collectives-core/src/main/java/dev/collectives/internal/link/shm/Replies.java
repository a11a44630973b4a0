package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;

/**
 * Tracks the fragments of a ring that the receiver overwrites with its reply. Consuming such a fragment's cell says that
 * the reply is there. Its room is free only once the sender has collected the reply.
 */
final class Replies {
    private final long[] addresses;
    private final int[] lengths;

    // The numbers of the messages whose replies are yet to be collected.
    private long first;
    private long end;

    Replies(int cells) {
        addresses = new long[cells];
        lengths = new int[cells];
    }

    void expect(long message, long address, int bytes) {
        if (first == end) {
            first = message;
        }
        end = message + 1;
        addresses[cell(message)] = address;
        lengths[cell(message)] = bytes;
    }

    boolean isEmpty() {
        return first == end;
    }

    /** Returns the number of the first message whose reply is not collected, or the greatest number if there is none. */
    long firstInUse() {
        return isEmpty() ? Long.MAX_VALUE : first;
    }

    /** Delivers the oldest reply, which must have come, and returns its length. */
    int collect(Transfer reply) {
        int bytes = lengths[cell(first)];
        reply.deliver(BoundMemory.BY_ADDRESS, addresses[cell(first)], bytes);
        first++;
        return bytes;
    }

    private int cell(long message) {
        return (int) message & (lengths.length - 1);
    }
}

package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A queue of byte strings in native memory. A callback of UCX can add to it while the Java heap is full, and so loses
 * nothing.
 */
final class NativeQueue {
    private static final MemorySegment ADDRESS_SPACE = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    // A node holds the next node's address, the length, and the bytes.
    private static final long LENGTH = Long.BYTES;
    private static final long BYTES = 2 * Long.BYTES;

    private long head;
    private long tail;

    /** Runs each operation once, because the JVM allocates when it first links one. */
    NativeQueue() {
        addWord(0);
        add(head + BYTES, Long.BYTES);
        removeWord();
        poll();
    }

    void add(long address, long bytes) {
        MemorySegment.copy(ADDRESS_SPACE, address, ADDRESS_SPACE, append(bytes), bytes);
    }

    void addWord(long word) {
        ADDRESS_SPACE.set(JAVA_LONG, append(Long.BYTES), word);
    }

    boolean isEmpty() {
        return head == 0;
    }

    /** Removes and returns the oldest entry, or returns null. If the heap has no room for it, the entry stays. */
    byte @Nullable [] poll() {
        if (isEmpty()) {
            return null;
        }
        byte[] bytes = new byte[(int) ADDRESS_SPACE.get(JAVA_LONG, head + LENGTH)];
        MemorySegment.copy(ADDRESS_SPACE, JAVA_BYTE, head + BYTES, bytes, 0, bytes.length);
        removeHead();
        return bytes;
    }

    long removeWord() {
        long word = ADDRESS_SPACE.get(JAVA_LONG, head + BYTES);
        removeHead();
        return word;
    }

    void clear() {
        while (!isEmpty()) {
            removeHead();
        }
    }

    /** Links a new node, and returns the address of its bytes. */
    private long append(long bytes) {
        long node = Libc.mallocAddress(BYTES + bytes);
        ADDRESS_SPACE.set(JAVA_LONG, node, 0);
        ADDRESS_SPACE.set(JAVA_LONG, node + LENGTH, bytes);
        if (isEmpty()) {
            head = node;
        } else {
            ADDRESS_SPACE.set(JAVA_LONG, tail, node);
        }
        tail = node;
        return node + BYTES;
    }

    private void removeHead() {
        long node = head;
        head = ADDRESS_SPACE.get(JAVA_LONG, node);
        Libc.free(node);
    }
}

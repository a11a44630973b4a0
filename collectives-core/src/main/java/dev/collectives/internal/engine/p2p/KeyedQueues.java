package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A FIFO queue for each key, with every operation in constant time. Values bring their own nodes and queues are reused,
 * so that a message allocates nothing.
 */
final class KeyedQueues<T> {
    private static final int MAX_SPARE_QUEUES = 64;

    private @Nullable Bucket<T>[] table = newTable(0);
    private int keys;
    private @Nullable Bucket<T> spare;
    private int spareCount;

    /** A value's place in at most one queue. */
    static final class Node<T> {
        private final T value;
        private @Nullable Bucket<T> bucket;
        private @Nullable Node<T> previous;
        private @Nullable Node<T> next;

        Node(T value) {
            this.value = value;
        }
    }

    /** One key's queue, and the next bucket with the same hash. */
    private static final class Bucket<T> {
        long key;

        @Nullable
        Node<T> first;

        @Nullable
        Node<T> last;

        @Nullable
        Bucket<T> next;
    }

    /** Returns the key of a source and a tag, either of which may be a wildcard. */
    static long key(int source, int tag) {
        return (long) source << Integer.SIZE | Integer.toUnsignedLong(tag);
    }

    boolean isEmpty() {
        return keys == 0;
    }

    /** Returns the oldest value of a key, or null. */
    @Nullable
    T first(long key) {
        Bucket<T> bucket = find(key);
        return bucket == null ? null : requireNonNull(bucket.first).value;
    }

    void add(long key, Node<T> node) {
        Bucket<T> found = find(key);
        Bucket<T> bucket = found != null ? found : insert(key);
        node.bucket = bucket;
        node.previous = bucket.last;
        node.next = null;
        if (bucket.last == null) {
            bucket.first = node;
        } else {
            bucket.last.next = node;
        }
        bucket.last = node;
    }

    void remove(Node<T> node) {
        Bucket<T> bucket = requireNonNull(node.bucket);
        if (node.previous == null) {
            bucket.first = node.next;
        } else {
            node.previous.next = node.next;
        }
        if (node.next == null) {
            bucket.last = node.previous;
        } else {
            node.next.previous = node.previous;
        }
        node.bucket = null;
        node.previous = null;
        node.next = null;
        if (bucket.first == null) {
            delete(bucket);
        }
    }

    void clear() {
        Arrays.fill(table, null);
        keys = 0;
    }

    private @Nullable Bucket<T> find(long key) {
        Bucket<T> bucket = keys == 0 ? null : table[index(key)];
        while (bucket != null && bucket.key != key) {
            bucket = bucket.next;
        }
        return bucket;
    }

    private Bucket<T> insert(long key) {
        if (keys == table.length) {
            grow();
        }
        Bucket<T> bucket = spare;
        if (bucket == null) {
            bucket = new Bucket<>();
        } else {
            spare = bucket.next;
            spareCount--;
        }
        bucket.key = key;
        link(bucket);
        keys++;
        return bucket;
    }

    @SuppressWarnings("ReferenceEquality")
    private void delete(Bucket<T> bucket) {
        int index = index(bucket.key);
        Bucket<T> before = requireNonNull(table[index]);
        if (before == bucket) {
            table[index] = bucket.next;
        } else {
            while (before.next != bucket) {
                before = requireNonNull(before.next);
            }
            before.next = bucket.next;
        }
        keys--;
        if (spareCount < MAX_SPARE_QUEUES) {
            bucket.next = spare;
            spare = bucket;
            spareCount++;
        }
    }

    private void grow() {
        @Nullable Bucket<T>[] old = table;
        table = newTable(Math.max(4, 2 * old.length));
        for (Bucket<T> chain : old) {
            for (Bucket<T> bucket = chain; bucket != null; ) {
                Bucket<T> following = bucket.next;
                link(bucket);
                bucket = following;
            }
        }
    }

    private void link(Bucket<T> bucket) {
        bucket.next = table[index(bucket.key)];
        table[index(bucket.key)] = bucket;
    }

    /** Fibonacci hashing spreads tags that differ only in their high bits too. */
    private int index(long key) {
        return (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(table.length - 1));
    }

    @SuppressWarnings("unchecked")
    private static <T> @Nullable Bucket<T>[] newTable(int length) {
        return (Bucket<T>[]) new Bucket<?>[length];
    }
}

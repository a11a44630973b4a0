package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * The position that all ranks of a file share. It is the sum of two parts. All ranks know what collective calls have added.
 * What single ranks have added is in a small file beside the data, which exists only once one has.
 */
final class SharedFilePointer {
    private final CollectiveTemplate ranks;
    private final FileErrors errors;
    private final Path counter;
    private volatile long base;

    /** Every rank calls it. */
    SharedFilePointer(CollectiveTemplate ranks, Path file, FileErrors errors) {
        this.ranks = ranks;
        this.errors = errors;
        long[] id = {ThreadLocalRandom.current().nextLong()};
        ranks.broadcast(id, 0);
        counter = file.resolveSibling(".mpi-pointer-" + Long.toHexString(id[0]));
    }

    long get() {
        return base + errors.check(this::added);
    }

    /** Returns the position, and moves it on, with no other rank in between. */
    long getAndAdd(long bytes) {
        return base + errors.check(() -> add(bytes));
    }

    /** Gives each rank the next bytes in the order of the ranks, and returns this one's position. Every rank calls it. */
    long takeInOrder(long bytes) {
        long[] all = new long[ranks.size()];
        ranks.allGather(TypedBuffer.of(new long[] {bytes}), TypedBuffer.of(all));
        long before = base;
        long start = before + addedByAll();
        base = before + LongStream.of(all).sum();
        return start + LongStream.of(all).limit(ranks.rank()).sum();
    }

    /** Computes the new position from the present one. Every rank calls it. */
    void move(LongUnaryOperator target) {
        ranks.barrier();
        long added = addedByAll();
        long[] position = new long[1];
        errors.onAll(ranks, () -> position[0] = target.applyAsLong(base + added));
        // Ranks may see different sizes of the file, so the first one's result counts.
        ranks.broadcast(position, 0);
        base = position[0] - added;
    }

    void delete() throws IOException {
        Files.deleteIfExists(counter);
    }

    /** All ranks must have ended their earlier calls. */
    private long addedByAll() {
        long[] added = new long[1];
        errors.onAll(ranks, () -> added[0] = ranks.rank() == 0 ? added() : 0);
        ranks.broadcast(added, 0);
        return added[0];
    }

    private long added() throws IOException {
        return Files.exists(counter) ? add(0) : 0;
    }

    /** Closing any channel of a file frees the JVM's lock on it, so the threads of a JVM take turns from the start. */
    private long add(long bytes) throws IOException {
        synchronized (SharedFilePointer.class) {
            try (FileChannel file = FileChannel.open(
                    counter, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                return FileLocks.holding(file, false, ranks, () -> {
                    ByteBuffer value = ByteBuffer.allocate(Long.BYTES);
                    file.read(value, 0);
                    long before = value.getLong(0);
                    file.write(value.putLong(0, before + bytes).clear(), 0);
                    return before;
                });
            }
        }
    }
}

package dev.collectives.mpi;

import dev.collectives.CollectiveGroup;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** One rank's channel to a file, with the accesses that need no other rank. */
final class OpenFile {
    private static final int STAGING_BYTES = 1 << 20;

    final CollectiveGroup ranks;
    final FileErrors errors;
    final Path path;
    final int mode;
    volatile boolean isAtomic;
    private final FileChannel channel;

    /** Every rank calls it. It takes over the group, unless it throws. */
    OpenFile(CollectiveGroup ranks, String name, int mode) {
        this.ranks = ranks;
        this.mode = mode;
        errors = new FileErrors(name);
        boolean isSame = ranks.allReduce(mode, ReduceOp.MIN) == ranks.allReduce(mode, ReduceOp.MAX);
        if (!isSame
                || Integer.bitCount(mode & (MPI.MODE_RDONLY | MPI.MODE_WRONLY | MPI.MODE_RDWR)) != 1
                || (has(MPI.MODE_RDONLY) && has(MPI.MODE_CREATE | MPI.MODE_EXCL))
                || (has(MPI.MODE_RDWR) && has(MPI.MODE_SEQUENTIAL))) {
            throw new Failure(
                    isSame ? MPI.ERR_AMODE : MPI.ERR_NOT_SAME,
                    name
                            + ": all ranks need one access mode, with one of RDONLY, WRONLY and RDWR. RDONLY cannot create, and RDWR cannot be sequential");
        }
        List<FileChannel> opened = new ArrayList<>();
        try {
            // The first rank creates the file before the others look for it.
            for (boolean isFirst : new boolean[] {true, false}) {
                errors.onAll(ranks, () -> {
                    if (isFirst == (ranks.rank() == 0)) {
                        opened.add(open(Path.of(name), isFirst));
                    }
                });
            }
        } catch (RuntimeException e) {
            for (FileChannel unused : opened) {
                try {
                    unused.close();
                } catch (IOException closing) {
                    e.addSuppressed(closing);
                }
            }
            throw e;
        }
        channel = opened.getFirst();
        path = Path.of(name);
    }

    /** Returns whether the mode has any of these flags. */
    boolean has(int flags) {
        return (mode & flags) != 0;
    }

    void requireAllowed(boolean writes) {
        if (has(writes ? MPI.MODE_RDONLY : MPI.MODE_WRONLY)) {
            throw new Failure(
                    writes ? MPI.ERR_READ_ONLY : MPI.ERR_ACCESS,
                    errors.name() + ": it is open only for " + (writes ? "reading" : "writing"));
        }
    }

    long size() {
        return errors.check(channel::size);
    }

    /** Moves bytes between memory and the view, and returns how many. A read ends at the end of the file. */
    long access(boolean writes, FileLayout layout, long position, TypedBuffer bytes) throws IOException {
        return isAtomic
                ? FileLocks.holding(channel, !writes, ranks, () -> staged(writes, layout, position, bytes))
                : staged(writes, layout, position, bytes);
    }

    /** Moves a buffer's remaining bytes, or those before the end of the file. */
    void move(boolean writes, ByteBuffer buffer, long offset) throws IOException {
        for (long at = offset, moved = 0; buffer.hasRemaining() && moved >= 0; at += moved) {
            moved = writes ? channel.write(buffer, at) : channel.read(buffer, at);
        }
    }

    /** Every rank calls it. With {@code reserves} it never shortens the file, and makes the disk set room aside. */
    void resize(long size, boolean reserves) {
        // This also waits for the earlier writes of all ranks.
        errors.onAll(ranks, () -> {
            requireAllowed(true);
            if (size < 0) {
                throw new Failure(MPI.ERR_ARG, errors.name() + ": a size is 0 or more, but got " + size);
            }
        });

        errors.onAll(ranks, () -> {
            if (ranks.rank() == 0 && !reserves && size <= channel.size()) {
                channel.truncate(size);
            } else if (ranks.rank() == 0) {
                ByteBuffer zeros = ByteBuffer.allocate(STAGING_BYTES);
                for (long at = reserves ? channel.size() : size - 1; at < size; at += zeros.limit()) {
                    move(true, zeros.clear().limit((int) Math.min(STAGING_BYTES, size - at)), at);
                }
            }
        });
    }

    void sync() {
        errors.onAll(ranks, () -> channel.force(true));
    }

    /** Every rank calls it. The first one cleans up once all have closed. */
    void close(FileErrors.Action cleanUp) {
        try (ranks) {
            errors.onAll(ranks, channel::close);
            errors.onAll(ranks, () -> {
                if (ranks.rank() == 0) {
                    cleanUp.run();
                    if (has(MPI.MODE_DELETE_ON_CLOSE)) {
                        Files.delete(path);
                    }
                }
            });
        }
    }

    private FileChannel open(Path file, boolean creates) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("Is a directory");
        }
        Set<StandardOpenOption> options = EnumSet.noneOf(StandardOpenOption.class);
        if (!has(MPI.MODE_WRONLY)) {
            options.add(StandardOpenOption.READ);
        }
        if (!has(MPI.MODE_RDONLY)) {
            options.add(StandardOpenOption.WRITE);
        }
        if (creates && has(MPI.MODE_CREATE)) {
            options.add(has(MPI.MODE_EXCL) ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
        }
        return FileChannel.open(file, options);
    }

    private long staged(boolean writes, FileLayout layout, long position, TypedBuffer bytes) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(Math.min(bytes.count(), STAGING_BYTES));
            TypedBuffer staging = TypedBuffer.of(memory, DataType.INT8);
            long done = 0;
            for (boolean isWhole = true; isWhole && done < bytes.count(); ) {
                int wanted = (int) Math.min(bytes.count() - done, STAGING_BYTES);
                if (writes) {
                    Buffers.copy(bytes.slice(done, wanted), staging);
                }
                int moved = movePieces(writes, layout.new Pieces(position + done, wanted), memory.asByteBuffer());
                if (!writes) {
                    Buffers.copy(staging.slice(0, moved), bytes.slice(done, moved));
                }
                done += moved;
                isWhole = moved == wanted;
            }
            return done;
        }
    }

    private int movePieces(boolean writes, FileLayout.Pieces pieces, ByteBuffer packed) throws IOException {
        for (packed.limit(0); pieces.hasMore() && !packed.hasRemaining(); pieces.advance(pieces.length())) {
            move(writes, packed.limit(packed.position() + (int) pieces.length()), pieces.offset());
        }
        return packed.position();
    }
}

package dev.collectives.mpi;

import java.nio.ByteOrder;

/** Maps a view's data to offsets in the file. A position counts the bytes of that data. Instances are immutable. */
final class FileLayout {
    final FileView view;
    final long etypeBytes;

    /** Whether the file has the other byte order. */
    final boolean isSwapped;

    /** Whether each piece lies beyond the one before. Only a view for reading may do otherwise. */
    final boolean ascends;

    private final Runs tile;
    private final long extent;

    FileLayout(long displacement, Datatype etype, Datatype filetype, String representation, boolean isWritable) {
        etypeBytes = etype.committedMap().size();
        tile = filetype.committedMap().runs();
        extent = filetype.map().extent();
        ascends = tile.ascends() && tile.high - tile.low <= extent;
        if (displacement < 0) {
            throw new Failure(MPI.ERR_ARG, "A view's displacement is 0 or more, but got " + displacement);
        }
        if (etypeBytes == 0
                || tile.bytes % etypeBytes != 0
                || tile.low < 0
                || (tile.bytes > 0 && extent <= 0)
                || (isWritable && !ascends)) {
            throw new Failure(
                    MPI.ERR_TYPE, "A filetype consists of etypes, whose displacements are 0 or more and ascend");
        }
        isSwapped = switch (representation) {
            case "native", "internal" -> false;
            case "external32" -> !ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);
            default ->
                throw new Failure(
                        MPI.ERR_UNSUPPORTED_DATAREP,
                        "The representation is native, internal or external32, but got " + representation);
        };
        // The program may free its types.
        view = new FileView(displacement, etype.keep(), filetype.keep(), representation);
    }

    long positionOf(long etypes) {
        if (etypes < 0) {
            throw new Failure(MPI.ERR_ARG, "An offset in a file is 0 or more, but got " + etypes);
        }
        return Math.multiplyExact(etypes, etypeBytes);
    }

    long offsetOf(long position) {
        if (tile.bytes == 0) {
            throw new Failure(MPI.ERR_TYPE, "This rank's view of the file is empty");
        }
        long within = position % tile.bytes;
        long run = tile.runAt(within);
        return Math.addExact(
                Math.multiplyExact(position / tile.bytes, extent),
                view.getDisp() + tile.offset(run) + within - tile.start(run));
    }

    /** Returns how many bytes of the view lie below an offset in the file. */
    long bytesBelow(long offset) {
        long low = 0;
        for (long high = tile.bytes == 0 ? 0 : (offset / extent + 1) * tile.bytes; low < high; ) {
            long middle = (low + high) >>> 1;
            if (offsetOf(middle) < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Walks over the contiguous pieces of the file that hold some of the data. */
    final class Pieces {
        private long left;
        private long run;

        /** Where the current piece continues in the file, and how many bytes its run still has. */
        private long offset;

        private long inRun;

        Pieces(long position, long bytes) {
            left = bytes;
            if (bytes > 0) {
                long within = position % tile.bytes;
                offset = offsetOf(position);
                run = tile.runAt(within);
                inRun = tile.count == 1 && tile.bytes == extent ? Long.MAX_VALUE : tile.start(run + 1) - within;
            }
        }

        boolean hasMore() {
            return left > 0;
        }

        long offset() {
            return offset;
        }

        long length() {
            return Math.min(left, inRun);
        }

        /** Moves on by at most {@link #length}. */
        void advance(long bytes) {
            left -= bytes;
            inRun -= bytes;
            offset += bytes;
            if (inRun == 0) {
                long next = run + 1 == tile.count ? 0 : run + 1;
                offset += tile.offset(next) + (next == 0 ? extent : 0) - tile.offset(run) - tile.length(run);
                run = next;
                inRun = tile.length(run);
            }
        }
    }
}

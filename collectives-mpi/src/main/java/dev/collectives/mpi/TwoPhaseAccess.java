package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.Received;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One collective read or write. Where the ranks' pieces are interleaved, it goes through the file in rounds. In each, every rank
 * serves one contiguous chunk: it exchanges the pieces in it with their owners, and accesses the file in long runs.
 */
final class TwoPhaseAccess {
    private static final int MAX_CHUNK_BYTES = 4 << 20;

    /** Every rank may ask for a whole chunk, so the chunks of many ranks are smaller. */
    private static final int MAX_ROUND_BYTES = 256 << 20;

    private static final long NOWHERE = Long.MAX_VALUE;

    private final OpenFile file;
    private final CollectiveTemplate ranks;
    private final boolean writes;
    private final FileLayout layout;
    private final long position;
    private TypedBuffer bytes;
    private long done;

    /** This rank's pieces in a round, each as an offset in its chunk and a length. */
    private int[] pieceList = new int[64];

    /** The part of the file in which one rank's data lies. */
    private record Range(long first, long end, boolean isScattered, boolean mustBeAlone) {
        static final int FIELDS = 4;

        static Range at(long[] all, int rank) {
            int at = rank * FIELDS;
            return new Range(all[at], all[at + 1], all[at + 2] != 0, all[at + 3] != 0);
        }
    }

    TwoPhaseAccess(OpenFile file, boolean writes, FileLayout layout, long position, TypedBuffer bytes) {
        this.file = file;
        ranks = file.ranks;
        this.writes = writes;
        this.layout = layout;
        this.position = position;
        this.bytes = bytes;
    }

    /** Returns how many of this rank's bytes it has moved. */
    long run() {
        List<Range> ranges = gatherRanges();
        if (!areInterleaved(ranges)) {
            file.errors.onAll(ranks, () -> done = file.access(writes, layout, position, bytes));
            return done;
        }
        long first = ranges.getFirst().first;
        long span = ranges.stream().mapToLong(Range::end).max().orElseThrow() - first;
        byte[] chunk = new byte
                [(int) Math.min(
                        Math.ceilDiv(span, ranks.size()), Math.min(MAX_CHUNK_BYTES, MAX_ROUND_BYTES / ranks.size()))];
        FileLayout.Pieces pieces = layout.new Pieces(position, bytes.count());
        for (long start = first;
                start != NOWHERE;
                start = ranks.allReduce(pieces.hasMore() ? pieces.offset() : NOWHERE, ReduceOp.MIN)) {
            round(start, chunk, pieces);
        }
        return done;
    }

    /** Returns the ranges of the ranks that have data, in the order of the file. A read is first cut to the file's size. */
    private List<Range> gatherRanges() {
        long[] own = new long[Range.FIELDS];
        file.errors.onAll(ranks, () -> {
            if (!writes && layout.ascends) {
                bytes = bytes.slice(0, Math.clamp(layout.bytesBelow(file.size()) - position, 0, bytes.count()));
            }
            if (bytes.count() > 0) {
                own[0] = layout.offsetOf(position);
                own[1] = layout.ascends ? layout.offsetOf(position + bytes.count() - 1) + 1 : NOWHERE;
                own[2] = own[1] - own[0] > bytes.count() ? 1 : 0;
                own[3] = file.isAtomic || !layout.ascends ? 1 : 0;
            }
        });
        long[] all = new long[own.length * ranks.size()];
        ranks.allGather(TypedBuffer.of(own), TypedBuffer.of(all));
        return IntStream.range(0, ranks.size())
                .mapToObj(rank -> Range.at(all, rank))
                .filter(range -> range.end > 0)
                .sorted(Comparator.comparingLong(Range::first))
                .toList();
    }

    private static boolean areInterleaved(List<Range> sorted) {
        return sorted.stream().anyMatch(Range::isScattered)
                && sorted.stream().noneMatch(Range::mustBeAlone)
                && IntStream.range(1, sorted.size()).anyMatch(i -> sorted.get(i).first < sorted.get(i - 1).end);
    }

    private void round(long start, byte[] chunk, FileLayout.Pieces pieces) {
        long[] listLengths = new long[ranks.size()];
        long[] dataLengths = new long[ranks.size()];
        int listed = 0;
        for (int server = 0; server < ranks.size(); server++) {
            long from = start + (long) server * chunk.length;
            for (long end = from + chunk.length; pieces.hasMore() && pieces.offset() < end; listed += 2) {
                int length = (int) Math.min(pieces.length(), end - pieces.offset());
                if (listed == pieceList.length) {
                    pieceList = Arrays.copyOf(pieceList, 2 * listed);
                }
                pieceList[listed] = (int) (pieces.offset() - from);
                pieceList[listed + 1] = length;
                listLengths[server] += 2;
                dataLengths[server] += length;
                pieces.advance(length);
            }
        }
        Received asked = ranks.allToAllV(TypedBuffer.of(pieceList).slice(0, listed), Layout.of(listLengths));
        Layout byServer = Layout.of(dataLengths);
        TypedBuffer own = bytes.slice(done, byServer.extent());
        long offset = start + (long) ranks.rank() * chunk.length;
        if (writes) {
            byte[] packed = ranks.allToAllV(own, byServer).bytes();
            file.errors.onAll(ranks, () -> write(asked.ints(), packed, chunk, offset));
        } else {
            Layout byOwner = dataLayout(asked);
            byte[] packed = new byte[Math.toIntExact(byOwner.extent())];
            file.errors.onAll(ranks, () -> read(asked.ints(), packed, chunk, offset));
            ranks.allToAllV(TypedBuffer.of(packed), byOwner, own, byServer);
        }
        done += own.count();
    }

    /** It leaves the gaps alone, since another writer may own them. */
    private void write(int[] list, byte[] packed, byte[] chunk, long offset) throws IOException {
        BitSet filled = new BitSet(chunk.length);
        for (int i = 0, at = 0; i < list.length; at += list[i + 1], i += 2) {
            System.arraycopy(packed, at, chunk, list[i], list[i + 1]);
            filled.set(list[i], list[i] + list[i + 1]);
        }
        for (int from = filled.nextSetBit(0), end; from >= 0; from = filled.nextSetBit(end)) {
            end = filled.nextClearBit(from);
            file.move(true, ByteBuffer.wrap(chunk, from, end - from), offset + from);
        }
    }

    private void read(int[] list, byte[] packed, byte[] chunk, long offset) throws IOException {
        int end = 0;
        for (int i = 0; i < list.length; i += 2) {
            end = Math.max(end, list[i] + list[i + 1]);
        }
        ByteBuffer wanted = ByteBuffer.wrap(chunk, 0, end);
        file.move(false, wanted, offset);
        if (wanted.hasRemaining()) {
            throw new IOException("it has become shorter during the read");
        }
        for (int i = 0, at = 0; i < list.length; at += list[i + 1], i += 2) {
            System.arraycopy(chunk, list[i], packed, at, list[i + 1]);
        }
    }

    private Layout dataLayout(Received asked) {
        int[] list = asked.ints();
        long[] lengths = new long[ranks.size()];
        for (int owner = 0; owner < lengths.length; owner++) {
            int first = (int) asked.layout().offset(owner);
            for (int i = 1; i < asked.layout().count(owner); i += 2) {
                lengths[owner] += list[first + i];
            }
        }
        return Layout.of(lengths);
    }
}

package dev.collectives.internal.engine.exec;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.internal.view.TextHash;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments on which all ranks must agree in one call. Its hash is sent with every message. */
@SuppressWarnings("ReferenceEquality") // Identity spares the work, and the write barriers, of a repeated call.
public final class Signature {
    static final int NO_ROOT = -1;
    /**
     * The count of a call whose counts differ by rank. Each pair of ranks checks its own count through the length of
     * its transfer.
     */
    static final long NO_COUNT = -1;

    private String name = "";
    private @Nullable DataType type;
    private boolean untyped;
    private @Nullable ReduceOp op;
    private @Nullable Layout counts;
    private long count;
    private int root;
    private long sequence;
    private long referencesHash;
    private long typeHash;

    /** Sets the arguments. If {@code untyped}, the type goes into {@link #typeHash} instead of {@link #hash}. */
    public void set(
            String name,
            @Nullable DataType type,
            boolean untyped,
            @Nullable ReduceOp op,
            @Nullable Layout counts,
            long count,
            int root) {
        if (updateReferences(name, type, op, counts) || untyped != this.untyped) {
            this.untyped = untyped;
            typeHash = untyped ? mix(TextHash.of(0, String.valueOf(type))) : 0;
            long hash = TextHash.of(TextHash.of(0, name), String.valueOf(untyped ? null : type));
            hash = TextHash.of(hash, String.valueOf(op));
            for (int rank = 0; counts != null && rank < counts.size(); rank++) {
                hash = mix(hash + counts.count(rank));
            }
            referencesHash = hash;
        }
        this.count = count;
        this.root = root;
    }

    void copyFrom(Signature other) {
        updateReferences(other.name, other.type, other.op, other.counts);
        referencesHash = other.referencesHash;
        count = other.count;
        root = other.root;
        sequence = other.sequence;
    }

    public void setSequence(long sequence) {
        this.sequence = sequence;
    }

    String name() {
        return name;
    }

    public long sequence() {
        return sequence;
    }

    public long hash() {
        return mix(referencesHash
                + count * 0x9E3779B97F4A7C15L
                + root * 0xC2B2AE3D27D4EB4FL
                + sequence * 0xD6E8FEB86659FD93L);
    }

    /** Returns what a transfer that has elements adds to {@link #hash}, so that its two ends compare their types. */
    long typeHash() {
        return typeHash;
    }

    /** Returns text such as {@code allReduce #12}. */
    public String title() {
        return name + " #" + sequence;
    }

    /** Returns text such as {@code reduce(100 FLOAT32, SUM, root 2)}. */
    @Override
    public String toString() {
        StringJoiner arguments = new StringJoiner(", ", name + "(", ")");
        if (type != null) {
            arguments.add(count == NO_COUNT ? type.toString() : count + " " + type);
        }
        Layout layout = counts;
        if (layout != null) {
            arguments.add("counts "
                    + IntStream.range(0, layout.size()).mapToObj(layout::count).toList());
        }
        if (op != null) {
            arguments.add(op.toString());
        }
        return (root == NO_ROOT ? arguments : arguments.add("root " + root)).toString();
    }

    private boolean updateReferences(
            String name, @Nullable DataType type, @Nullable ReduceOp op, @Nullable Layout counts) {
        if (name == this.name && type == this.type && op == this.op && counts == this.counts) {
            return false;
        }
        this.name = name;
        this.type = type;
        this.op = op;
        this.counts = counts;
        return true;
    }

    private static long mix(long value) {
        long mixed = (value ^ value >>> 32) * 0xBF58476D1CE4E5B9L;
        return mixed ^ mixed >>> 29;
    }
}

package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The type of a buffer's items: a basic one, or blocks of another at equal distances. */
public final class Datatype {
    private static final String FREED = "This datatype has been freed";

    private final DataType element;
    private final Class<?> primitive;
    private final @Nullable Datatype inner;
    private final int blocks;
    private final int blockLength;
    private final int stride;

    /** The number of elements in one item. The extent also counts the gaps between them. */
    private final long size;

    private final long extent;
    private String name;
    private boolean freed;

    Datatype(String name, DataType element, Class<?> primitive) {
        this.name = name;
        this.element = element;
        this.primitive = primitive;
        inner = null;
        size = extent = blocks = blockLength = stride = 1;
    }

    private Datatype(Datatype inner, int blocks, int blockLength, int stride) {
        name = "";
        element = inner.element;
        primitive = inner.primitive;
        this.inner = inner;
        this.blocks = blocks;
        this.blockLength = blockLength;
        this.stride = stride;
        size = (long) blocks * blockLength * inner.size;
        extent = size == 0 ? 0 : ((blocks - 1L) * stride + blockLength) * inner.extent;
    }

    public static Datatype createContiguous(int count, Datatype old) throws MPIException {
        return createVector(1, count, count, old);
    }

    /** Creates a strided type. Its blocks may neither overlap nor run backwards. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype old) throws MPIException {
        if (count < 0 || blockLength < 0 || (count > 1 && stride < blockLength)) {
            throw new MPIException("A vector needs count >= 0 and 0 <= blockLength <= stride, but got (%d, %d, %d)"
                    .formatted(count, blockLength, stride));
        }
        return new Datatype(old, count, blockLength, Math.max(stride, blockLength));
    }

    /** Only checks that the type has not been freed. A type can be used as soon as it is created. */
    public void commit() throws MPIException {
        if (freed) {
            throw new MPIException(FREED);
        }
    }

    public void free() throws MPIException {
        if (inner == null) {
            throw new MPIException(name + " cannot be freed");
        }
        freed = true;
    }

    public boolean isNull() {
        return freed;
    }

    /** Returns the size in values of the primitive type, which is also the unit of {@link #getExtent}. */
    public int getSize() throws MPIException {
        return Math.toIntExact(size * valuesPerElement());
    }

    public int getExtent() throws MPIException {
        return Math.toIntExact(extent * valuesPerElement());
    }

    public String getName() throws MPIException {
        return name;
    }

    public void setName(String name) throws MPIException {
        this.name = name;
    }

    DataType element() {
        return element;
    }

    Class<?> primitive() {
        return primitive;
    }

    long elements() {
        return size;
    }

    boolean hasGaps() {
        return size != extent;
    }

    /** Returns the elements of the first {@code count} items in the memory. */
    TypedBuffer items(MemorySegment memory, long count) {
        if (freed) {
            throw new IllegalStateException(FREED);
        }
        long whole = memory.byteSize() - memory.byteSize() % element.byteSize();
        return elementsOf(TypedBuffer.of(memory.asSlice(0, whole), element), count);
    }

    /** Does not check for {@link #free}, because a derived type stays usable after its inner type is freed. */
    private TypedBuffer elementsOf(TypedBuffer memory, long count) {
        if (!hasGaps() || count <= 0) {
            return count * size == memory.count() ? memory : memory.slice(0, count * size);
        }
        return TypedBuffer.concat(LongStream.range(0, count)
                .mapToObj(item -> item(memory.slice(item * extent, extent)))
                .toArray(TypedBuffer[]::new));
    }

    /** Converts counts and offsets of items to a layout of the buffer that {@link #items} returns. */
    Layout layout(int[] counts, int[] offsets) {
        return Layout.of(inElements(counts), inElements(offsets));
    }

    private long[] inElements(int[] items) {
        return IntStream.of(items).mapToLong(count -> count * size).toArray();
    }

    private TypedBuffer item(TypedBuffer memory) {
        Datatype part = requireNonNull(inner);
        if (!part.hasGaps()) {
            return memory.strided(blocks, blockLength * part.extent, stride * part.extent);
        }
        return TypedBuffer.concat(LongStream.range(0, blocks)
                .mapToObj(block -> part.elementsOf(
                        memory.slice(block * stride * part.extent, blockLength * part.extent), blockLength))
                .toArray(TypedBuffer[]::new));
    }

    private int valuesPerElement() {
        return element.equals(DataType.COMPLEX64) || element.equals(DataType.COMPLEX128) ? 2 : 1;
    }
}

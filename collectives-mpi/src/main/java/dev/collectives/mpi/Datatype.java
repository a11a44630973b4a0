package dev.collectives.mpi;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The type of a buffer's items. Sizes, bounds and extents are returned in values of the primitive type that it is made of,
 * which is {@code byte} for a struct or a pair.
 */
public final class Datatype implements Freeable, Cloneable {
    private static final Attributes.Keyvals KEYVALS = new Attributes.Keyvals();

    private final Typemap map;
    private final Base base;
    private final RecentViews views;
    private final Attributes attributes = new Attributes(KEYVALS);
    private String name;
    private State state;

    /**
     * What a derived type takes over from the type that it is made of.
     *
     * @param pairValue the type of the value, if the items are pairs of a value and an index
     */
    private record Base(
            Class<?> primitive, int valueBytes, @Nullable DataType pairValue) {
        static final Base BYTES = new Base(byte.class, 1, null);
    }

    private enum State {
        PREDEFINED,
        /** A contiguous type or a vector of such types needs no commit, because released programs may rely on that. */
        SIMPLE,
        UNCOMMITTED,
        COMMITTED,
        FREED
    }

    private Datatype(String name, Typemap map, Base base, State state) {
        this.name = name;
        this.map = map;
        this.base = base;
        this.state = state;
        views = new RecentViews(map);
    }

    static Datatype basic(String name, DataType element, Class<?> primitive, int valueBytes) {
        return new Datatype(
                name, Typemap.basic(element, valueBytes), new Base(primitive, valueBytes, null), State.PREDEFINED);
    }

    /** Returns the type of a C struct of a value and an {@code int}. */
    static Datatype pair(String name, Datatype value, Datatype index) {
        Typemap map = new Typemap.Builder(Buffers.UNTYPED)
                .add(value.map, 0, 1)
                .add(index.map, Math.max(value.map.size(), index.map.size()), 1)
                .build();
        return new Datatype(name, map, new Base(byte.class, 1, value.element()), State.PREDEFINED);
    }

    static Datatype none() {
        return new Datatype("MPI_DATATYPE_NULL", new Typemap.Builder(Buffers.UNTYPED).build(), Base.BYTES, State.FREED);
    }

    public static Datatype createContiguous(int count, Datatype old) throws MPIException {
        return old.derive(old.isSimple(), inner -> inner.repeated(count, inner.extent()));
    }

    /** The stride is in extents of the old type. */
    public static Datatype createVector(int count, int blockLength, int stride, Datatype old) throws MPIException {
        return old.derive(
                old.isSimple() && (count <= 1 || stride >= blockLength),
                inner -> inner.repeated(blockLength, inner.extent())
                        .repeated(count, Math.multiplyExact(inner.extent(), stride)));
    }

    /** The stride is in bytes. */
    public static Datatype createHVector(int count, int blockLength, int stride, Datatype old) throws MPIException {
        return old.derive(
                false, inner -> inner.repeated(blockLength, inner.extent()).repeated(count, stride));
    }

    /** The displacements are in extents of the old type. */
    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype old) throws MPIException {
        return old.derive(
                false, inner -> blocks(blockLengths, displacements, inner.extent(), inner.element(), _ -> inner));
    }

    /** The displacements are in bytes. */
    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype old) throws MPIException {
        return old.derive(false, inner -> blocks(blockLengths, displacements, 1, inner.element(), _ -> inner));
    }

    /** The displacements are in bytes. */
    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        return MPIException.wrap(() -> new Datatype(
                "",
                blocks(blockLengths, displacements, 1, Buffers.UNTYPED, block -> types[block].map()),
                Base.BYTES,
                State.UNCOMMITTED));
    }

    /** The lower bound and the extent are in bytes, as in Open MPI. */
    public static Datatype createResized(Datatype old, int lowerBound, int extent) throws MPIException {
        return old.derive(false, inner -> inner.resized(lowerBound, extent));
    }

    public void commit() throws MPIException {
        MPIException.wrap(this::map);
        if (state == State.UNCOMMITTED) {
            state = State.COMMITTED;
        }
    }

    /** Calls that have started and types that are made of this one stay valid. */
    @Override
    public void free() throws MPIException {
        if (state == State.PREDEFINED) {
            throw new MPIException(MPI.ERR_TYPE, name + " cannot be freed", null);
        }
        state = State.FREED;
    }

    public boolean isNull() {
        return state == State.FREED;
    }

    public Datatype dup() throws MPIException {
        return MPIException.wrap(this::clone);
    }

    @Override
    public Datatype clone() {
        Datatype copy = new Datatype("", map(), base, state == State.PREDEFINED ? State.SIMPLE : state);
        copy.attributes.copyFrom(attributes);
        return copy;
    }

    public int getSize() throws MPIException {
        return inValues(map.size());
    }

    public int getLb() throws MPIException {
        return inValues(map.lower());
    }

    public int getExtent() throws MPIException {
        return inValues(map.extent());
    }

    public int getTrueLb() throws MPIException {
        return inValues(map.runs().low);
    }

    public int getTrueExtent() throws MPIException {
        return inValues(map.runs().high - map.runs().low);
    }

    public String getName() throws MPIException {
        return name;
    }

    public void setName(String name) throws MPIException {
        this.name = name;
    }

    public static int createKeyval() throws MPIException {
        return KEYVALS.create();
    }

    public static void freeKeyval(int keyval) throws MPIException {
        KEYVALS.free(keyval);
    }

    public void setAttr(int keyval, Object value) throws MPIException {
        MPIException.wrap(() -> attributes.set(keyval, value));
    }

    /** Returns null if the attribute is not set. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return MPIException.wrap(() -> attributes.get(keyval));
    }

    public void deleteAttr(int keyval) throws MPIException {
        MPIException.wrap(() -> attributes.delete(keyval));
    }

    DataType element() {
        return map.element();
    }

    Class<?> primitive() {
        return base.primitive;
    }

    int valueBytes() {
        return base.valueBytes;
    }

    @Nullable
    DataType pairValue() {
        return base.pairValue;
    }

    /** Returns the number of the template's elements in one item. */
    long elements() {
        return map.size() / element().byteSize();
    }

    TypeSignature signature() {
        return map.signature();
    }

    /** Returns a type that stays valid if the program frees this one. */
    Datatype keep() {
        return state == State.PREDEFINED ? this : clone();
    }

    /** Throws if this type has been freed. */
    Typemap map() {
        if (state == State.FREED) {
            throw new Failure(MPI.ERR_TYPE, "This datatype is null, or has been freed");
        }
        return map;
    }

    Typemap committedMap() {
        if (state == State.UNCOMMITTED) {
            throw new Failure(MPI.ERR_TYPE, "This datatype has not been committed");
        }
        return map();
    }

    /** Returns the data of the first items in an array or a buffer. */
    TypedBuffer items(Object buffer, long count, boolean written) {
        committedMap();
        return views.of(buffer, count, written);
    }

    /** Converts counts and offsets of items to a layout of the buffer that {@link #items} returns. */
    Layout layout(int[] counts, int[] offsets) {
        IntStream.of(counts).forEach(Failure::requireCount);
        return Layout.of(inElements(counts), inElements(offsets));
    }

    private long[] inElements(int[] items) {
        return IntStream.of(items).mapToLong(count -> count * elements()).toArray();
    }

    private boolean isSimple() {
        return state == State.PREDEFINED || state == State.SIMPLE;
    }

    private Datatype derive(boolean isSimple, UnaryOperator<Typemap> how) throws MPIException {
        return MPIException.wrap(
                () -> new Datatype("", how.apply(map()), base, isSimple ? State.SIMPLE : State.UNCOMMITTED));
    }

    private static Typemap blocks(
            int[] lengths, int[] displacements, long unit, DataType ifEmpty, IntFunction<Typemap> types) {
        if (displacements.length < lengths.length) {
            throw new Failure(
                    MPI.ERR_ARG,
                    "%d blocks have only %d displacements".formatted(lengths.length, displacements.length));
        }
        Typemap.Builder all = new Typemap.Builder(ifEmpty);
        for (int block = 0; block < lengths.length; block++) {
            all.add(types.apply(block), Math.multiplyExact(unit, displacements[block]), lengths[block]);
        }
        return all.build();
    }

    /** The standard asks for {@link MPI#UNDEFINED} where the result exceeds an {@code int}. */
    private int inValues(long bytes) {
        long values = bytes / base.valueBytes;
        return values == (int) values ? (int) values : MPI.UNDEFINED;
    }
}

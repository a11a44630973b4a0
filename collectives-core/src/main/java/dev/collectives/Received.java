package dev.collectives;

/**
 * The data that a call of unknown lengths has received, in a new array. The array accessors return that array, not a
 * copy. Records lie in an array of the integer type that has their alignment, so that their fields can be read through
 * {@link #data()}.
 */
public final class Received {
    private final Layout layout;
    private final TypedBuffer data;

    /** This is public so that a test's mock can return one. */
    public Received(Layout layout, TypedBuffer data) {
        this.layout = layout;
        this.data = data;
    }

    /** Returns where each rank's block lies. */
    public Layout layout() {
        return layout;
    }

    public TypedBuffer data() {
        return data;
    }

    /** Returns the array of an 8-bit type. */
    public byte[] bytes() {
        return array(byte[].class);
    }

    /** Returns the array of a 16-bit type, which may be a floating one. */
    public short[] shorts() {
        return array(short[].class);
    }

    public int[] ints() {
        return array(int[].class);
    }

    /** Returns the array of a 64-bit integer type or an indexed type. */
    public long[] longs() {
        return array(long[].class);
    }

    /** Returns the array of {@code FLOAT32} or {@code COMPLEX64}. */
    public float[] floats() {
        return array(float[].class);
    }

    /** Returns the array of {@code FLOAT64} or {@code COMPLEX128}. */
    public double[] doubles() {
        return array(double[].class);
    }

    private <A> A array(Class<A> kind) {
        return data.segment()
                .heapBase()
                .filter(kind::isInstance)
                .map(kind::cast)
                .orElseThrow(() -> new IllegalStateException(data + " is not held in a " + kind.getSimpleName()));
    }
}

package dev.collectives;

/**
 * What a self-sizing call received, in a new array. The array accessors return that array itself. Records lie in an array
 * of the integer that has their alignment, so that their fields can be read through {@link #data()}.
 */
public final class Received {
    private final Layout layout;
    private final TypedBuffer data;

    /** Public so that a test's mock can return one. */
    public Received(Layout layout, TypedBuffer data) {
        this.layout = layout;
        this.data = data;
    }

    /** Where each rank's block is. */
    public Layout layout() {
        return layout;
    }

    public TypedBuffer data() {
        return data;
    }

    /** For 8-bit types. */
    public byte[] bytes() {
        return array(byte[].class);
    }

    /** For 16-bit types, floating ones too. */
    public short[] shorts() {
        return array(short[].class);
    }

    public int[] ints() {
        return array(int[].class);
    }

    /** For 64-bit integers and indexed types. */
    public long[] longs() {
        return array(long[].class);
    }

    /** For {@code FLOAT32} and {@code COMPLEX64}. */
    public float[] floats() {
        return array(float[].class);
    }

    /** For {@code FLOAT64} and {@code COMPLEX128}. */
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

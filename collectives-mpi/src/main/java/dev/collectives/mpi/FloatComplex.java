package dev.collectives.mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** Reads and writes one number of {@link MPI#FLOAT_COMPLEX} where it lies. An index counts complex numbers. */
public final class FloatComplex {
    private final FloatBuffer values;
    private final int real;

    private FloatComplex(FloatBuffer values, int index) {
        this.values = values;
        real = Math.multiplyExact(2, index);
    }

    public static FloatComplex get(FloatBuffer values) {
        return get(values, 0);
    }

    public static FloatComplex get(FloatBuffer values, int index) {
        return new FloatComplex(values, index);
    }

    public static FloatComplex get(float[] values) {
        return get(values, 0);
    }

    public static FloatComplex get(float[] values, int index) {
        return new FloatComplex(FloatBuffer.wrap(values), index);
    }

    public static FloatComplex get(ByteBuffer values) {
        return get(values, 0);
    }

    public static FloatComplex get(ByteBuffer values, int index) {
        return new FloatComplex(MPI.slice(values, 0).asFloatBuffer(), index);
    }

    public float getReal() {
        return values.get(real);
    }

    public float getImag() {
        return values.get(real + 1);
    }

    public void putReal(float value) {
        values.put(real, value);
    }

    public void putImag(float value) {
        values.put(real + 1, value);
    }

    /** Returns the buffer from this number on. */
    public FloatBuffer getBuffer() {
        return real == 0 ? values : MPI.slice(values, real);
    }
}

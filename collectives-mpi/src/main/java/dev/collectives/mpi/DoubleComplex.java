package dev.collectives.mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** Reads and writes one number of {@link MPI#DOUBLE_COMPLEX} where it lies. An index counts complex numbers. */
public final class DoubleComplex {
    private final DoubleBuffer values;
    private final int real;

    private DoubleComplex(DoubleBuffer values, int index) {
        this.values = values;
        real = Math.multiplyExact(2, index);
    }

    public static DoubleComplex get(DoubleBuffer values) {
        return get(values, 0);
    }

    public static DoubleComplex get(DoubleBuffer values, int index) {
        return new DoubleComplex(values, index);
    }

    public static DoubleComplex get(double[] values) {
        return get(values, 0);
    }

    public static DoubleComplex get(double[] values, int index) {
        return new DoubleComplex(DoubleBuffer.wrap(values), index);
    }

    public static DoubleComplex get(ByteBuffer values) {
        return get(values, 0);
    }

    public static DoubleComplex get(ByteBuffer values, int index) {
        return new DoubleComplex(MPI.slice(values, 0).asDoubleBuffer(), index);
    }

    public double getReal() {
        return values.get(real);
    }

    public double getImag() {
        return values.get(real + 1);
    }

    public void putReal(double value) {
        values.put(real, value);
    }

    public void putImag(double value) {
        values.put(real + 1, value);
    }

    /** Returns the buffer from this number on. */
    public DoubleBuffer getBuffer() {
        return real == 0 ? values : MPI.slice(values, real);
    }
}

package dev.collectives.internal.kernel;

/** The arrays through which a thread's kernels pass values. They are short enough for the first-level cache. */
final class WorkArrays {
    static final int BYTES = 8 << 10;

    private static final ThreadLocal<WorkArrays> BY_THREAD = ThreadLocal.withInitial(WorkArrays::new);

    final double[] doubles = new double[BYTES / Double.BYTES];
    final double[] moreDoubles = new double[BYTES / Double.BYTES];
    final float[] floats = new float[BYTES / Float.BYTES];
    final float[] moreFloats = new float[BYTES / Float.BYTES];
    final int[] ints = new int[floats.length];
    final short[] shorts = new short[floats.length];

    private WorkArrays() {}

    static WorkArrays ofThisThread() {
        return BY_THREAD.get();
    }
}

package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.mpi.MpiRuntime;
import dev.collectives.internal.topology.Placement;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends an MPI program, and holds MPI's constants and buffer factories. docs/mpi.md says what is not covered.
 */
public final class MPI {
    public static final Intracomm COMM_WORLD = new Intracomm(null);

    public static final Request REQUEST_NULL = new Request(null, new Operands(), null);

    public static final int ANY_SOURCE = CollectiveTemplate.ANY_SOURCE;
    public static final int ANY_TAG = CollectiveTemplate.ANY_TAG;
    public static final int PROC_NULL = CollectiveTemplate.NO_RANK;
    public static final int UNDEFINED = -32766;
    public static final int SUCCESS = 0;

    public static final int THREAD_SINGLE = 0;
    public static final int THREAD_FUNNELED = 1;
    public static final int THREAD_SERIALIZED = 2;
    public static final int THREAD_MULTIPLE = 3;

    public static final Datatype BYTE = new Datatype("MPI_BYTE", DataType.INT8, byte.class);
    public static final Datatype CHAR = new Datatype("MPI_CHAR", DataType.UINT16, char.class);
    public static final Datatype SHORT = new Datatype("MPI_SHORT", DataType.INT16, short.class);
    public static final Datatype BOOLEAN = new Datatype("MPI_BOOLEAN", DataType.UINT8, boolean.class);
    public static final Datatype INT = new Datatype("MPI_INT", DataType.INT32, int.class);
    public static final Datatype LONG = new Datatype("MPI_LONG", DataType.INT64, long.class);
    public static final Datatype FLOAT = new Datatype("MPI_FLOAT", DataType.FLOAT32, float.class);
    public static final Datatype DOUBLE = new Datatype("MPI_DOUBLE", DataType.FLOAT64, double.class);
    public static final Datatype FLOAT_COMPLEX = new Datatype("MPI_FLOAT_COMPLEX", DataType.COMPLEX64, float.class);
    public static final Datatype DOUBLE_COMPLEX = new Datatype("MPI_DOUBLE_COMPLEX", DataType.COMPLEX128, double.class);

    public static final Op MAX = new Op(ReduceOp.MAX);
    public static final Op MIN = new Op(ReduceOp.MIN);
    public static final Op SUM = new Op(ReduceOp.SUM);
    public static final Op PROD = new Op(ReduceOp.PROD);
    public static final Op LAND = new Op(ReduceOp.LAND);
    public static final Op BAND = new Op(ReduceOp.BAND);
    public static final Op LOR = new Op(ReduceOp.LOR);
    public static final Op BOR = new Op(ReduceOp.BOR);
    public static final Op LXOR = new Op(ReduceOp.LXOR);
    public static final Op BXOR = new Op(ReduceOp.BXOR);

    private static @Nullable MpiRuntime runtime;

    /** True from the end of a successful Init until Finalize begins. */
    private static volatile boolean running;

    private static boolean finalized;

    private MPI() {}

    /** Joins the world that the {@code collectives.*} settings describe, and returns the arguments that are not such settings. */
    public static synchronized String[] Init(String[] args) throws MPIException {
        if (runtime != null) {
            throw new MPIException("MPI.Init has been called before");
        }
        Map<Boolean, List<String>> isSetting =
                Stream.of(args).collect(Collectors.partitioningBy(word -> word.startsWith("--collectives.")));
        MpiRuntime starting = MpiRuntime.create();
        CollectiveTemplate world =
                MPIException.wrap(() -> starting.start(requireNonNull(isSetting.get(true)), MPI::abortIfRunning));
        runtime = starting;
        COMM_WORLD.setGroup(world);
        COMM_WORLD.getSize();
        running = true;
        return requireNonNull(isSetting.get(false)).toArray(String[]::new);
    }

    /** Without the abort the process would leave in good order, and a receive from any rank would go on waiting. An abort while the world still forms would wait for it, and hold up the exit. */
    private static void abortIfRunning() {
        if (running) {
            Communicator.abortAll(new MPIException("The process ended without MPI.Finalize"));
        }
    }

    /** Any thread may call, so this grants whatever level is asked for. */
    public static int InitThread(String[] args, int required) throws MPIException {
        Init(args);
        return required;
    }

    /** Waits for all ranks, and leaves the world. */
    public static synchronized void Finalize() throws MPIException {
        running = false;
        try (MpiRuntime _ = runtime) {
            COMM_WORLD.barrier();
        } finally {
            finalized = runtime != null;
            COMM_WORLD.setGroup(null);
        }
    }

    public static synchronized boolean isInitialized() throws MPIException {
        return runtime != null;
    }

    public static synchronized boolean isFinalized() throws MPIException {
        return finalized;
    }

    /** Returns the seconds since an arbitrary moment, which differs between hosts. */
    public static double wtime() throws MPIException {
        return System.nanoTime() * wtick();
    }

    public static double wtick() throws MPIException {
        return 1e-9;
    }

    public static String getProcessorName() throws MPIException {
        return Placement.thisHostName();
    }

    /** Returns a direct buffer in this machine's byte order. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
    }

    public static CharBuffer newCharBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
    }

    public static ShortBuffer newShortBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
    }

    public static IntBuffer newIntBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
    }

    public static LongBuffer newLongBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
    }

    public static FloatBuffer newFloatBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
    }

    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
    }

    /** Returns the part of the buffer from an offset to its capacity. */
    public static ByteBuffer slice(ByteBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice().order(ByteOrder.nativeOrder());
    }

    public static CharBuffer slice(CharBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static ShortBuffer slice(ShortBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static IntBuffer slice(IntBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static LongBuffer slice(LongBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static FloatBuffer slice(FloatBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
        return buffer.duplicate().clear().position(offset).slice();
    }

    public static ByteBuffer slice(byte[] array, int offset) {
        return slice(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), offset);
    }

    public static CharBuffer slice(char[] array, int offset) {
        return slice(CharBuffer.wrap(array), offset);
    }

    public static ShortBuffer slice(short[] array, int offset) {
        return slice(ShortBuffer.wrap(array), offset);
    }

    public static IntBuffer slice(int[] array, int offset) {
        return slice(IntBuffer.wrap(array), offset);
    }

    public static LongBuffer slice(long[] array, int offset) {
        return slice(LongBuffer.wrap(array), offset);
    }

    public static FloatBuffer slice(float[] array, int offset) {
        return slice(FloatBuffer.wrap(array), offset);
    }

    public static DoubleBuffer slice(double[] array, int offset) {
        return slice(DoubleBuffer.wrap(array), offset);
    }
}

package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.mpi.MpiRuntime;
import dev.collectives.internal.topology.Placement;
import dev.collectives.ucx.BuildVersions;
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
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends an MPI program, and holds MPI's constants and buffer factories. docs/mpi.md says what is not covered.
 */
public final class MPI extends ErrorClasses {
    public static final Intracomm COMM_WORLD = new Intracomm(null);

    public static final Intracomm COMM_SELF = COMM_WORLD.child(new Intracomm(null));

    /** A call that fails throws. A file starts with this handler. */
    public static final Errhandler ERRORS_RETURN = new Errhandler(false, false);

    /** A call that fails prints its message, breaks all communicators of this process, and ends it. */
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true, true);

    /** It works like {@link #ERRORS_ARE_FATAL}, since the world loses a rank either way. */
    public static final Errhandler ERRORS_ABORT = new Errhandler(true, true);

    public static final Request REQUEST_NULL = new Request(null, () -> ERRORS_RETURN);
    public static final Group GROUP_EMPTY = new Group(new int[0]);
    public static final Info INFO_NULL = new Info(null);

    /** Describes how this process was started. {@link #Init} fills it in. */
    public static final Info INFO_ENV = Info.copyOf(null);

    public static final int ANY_SOURCE = CollectiveTemplate.ANY_SOURCE;
    public static final int ANY_TAG = CollectiveTemplate.ANY_TAG;
    public static final int PROC_NULL = CollectiveTemplate.NO_RANK;
    public static final int UNDEFINED = -32766;
    public static final int SUCCESS = 0;

    public static final int THREAD_SINGLE = 0;
    public static final int THREAD_FUNNELED = 1;
    public static final int THREAD_SERIALIZED = 2;
    public static final int THREAD_MULTIPLE = 3;

    /** The root of a collective on an intercommunicator passes this, and the others on its side {@link #PROC_NULL}. */
    public static final int ROOT = -4;

    // The results of comparisons, from most to least alike.
    public static final int IDENT = 0;
    public static final int CONGRUENT = 1;
    public static final int SIMILAR = 2;
    public static final int UNEQUAL = 3;

    public static final int CART = 1;
    public static final int GRAPH = 2;
    public static final int DIST_GRAPH = 3;

    // The keys of the predefined attributes.
    public static final int KEYVAL_INVALID = -1;
    public static final int TAG_UB = 0;
    public static final int HOST = 1;
    public static final int IO = 2;
    public static final int WTIME_IS_GLOBAL = 3;
    public static final int APPNUM = 4;
    public static final int LASTUSEDCODE = 5;
    public static final int UNIVERSE_SIZE = 6;

    public static final int VERSION = 3;
    public static final int SUBVERSION = 1;
    public static final int BSEND_OVERHEAD = 128;
    public static final int MAX_OBJECT_NAME = 64;
    public static final int MAX_PORT_NAME = 1024;
    public static final int MAX_DATAREP_STRING = 128;
    public static final int MAX_INFO_KEY = 36;
    public static final int MAX_INFO_VAL = 256;

    public static final int MODE_CREATE = 1;
    public static final int MODE_RDONLY = 2;
    public static final int MODE_WRONLY = 4;
    public static final int MODE_RDWR = 8;
    public static final int MODE_DELETE_ON_CLOSE = 16;
    public static final int MODE_UNIQUE_OPEN = 32;
    public static final int MODE_EXCL = 64;
    public static final int MODE_APPEND = 128;
    public static final int MODE_SEQUENTIAL = 256;
    public static final int SEEK_SET = 600;
    public static final int SEEK_CUR = 602;
    public static final int SEEK_END = 604;
    public static final int DISPLACEMENT_CURRENT = -54278278;

    public static final Datatype DATATYPE_NULL = Datatype.none();
    public static final Datatype BYTE = Datatype.basic("MPI_BYTE", DataType.INT8, byte.class, 1);
    public static final Datatype CHAR = Datatype.basic("MPI_CHAR", DataType.UINT16, char.class, 2);
    public static final Datatype SHORT = Datatype.basic("MPI_SHORT", DataType.INT16, short.class, 2);
    public static final Datatype BOOLEAN = Datatype.basic("MPI_BOOLEAN", DataType.UINT8, boolean.class, 1);
    public static final Datatype INT = Datatype.basic("MPI_INT", DataType.INT32, int.class, 4);
    public static final Datatype LONG = Datatype.basic("MPI_LONG", DataType.INT64, long.class, 8);
    public static final Datatype FLOAT = Datatype.basic("MPI_FLOAT", DataType.FLOAT32, float.class, 4);
    public static final Datatype DOUBLE = Datatype.basic("MPI_DOUBLE", DataType.FLOAT64, double.class, 8);
    public static final Datatype FLOAT_COMPLEX =
            Datatype.basic("MPI_FLOAT_COMPLEX", DataType.COMPLEX64, float.class, 4);
    public static final Datatype DOUBLE_COMPLEX =
            Datatype.basic("MPI_DOUBLE_COMPLEX", DataType.COMPLEX128, double.class, 8);
    public static final Datatype PACKED = Datatype.basic("MPI_PACKED", Buffers.UNTYPED, byte.class, 1);

    // The pairs of a value and an index, and the accessors of their items.
    public static final Datatype INT2 = Datatype.pair("MPI_2INT", INT, INT);
    public static final Datatype SHORT_INT = Datatype.pair("MPI_SHORT_INT", SHORT, INT);
    public static final Datatype LONG_INT = Datatype.pair("MPI_LONG_INT", LONG, INT);
    public static final Datatype FLOAT_INT = Datatype.pair("MPI_FLOAT_INT", FLOAT, INT);
    public static final Datatype DOUBLE_INT = Datatype.pair("MPI_DOUBLE_INT", DOUBLE, INT);
    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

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
    public static final Op MINLOC = new Op(ReduceOp.MIN_LOC);
    public static final Op MAXLOC = new Op(ReduceOp.MAX_LOC);

    static final ServiceNames SERVICES = new ServiceNames(COMM_WORLD);
    static final BufferedSends BUFFERED_SENDS = new BufferedSends();

    private static @Nullable MpiRuntime runtime;

    /** True from the end of a successful Init until Finalize begins. */
    private static volatile boolean running;

    private static boolean finalized;
    private static volatile int threadLevel = THREAD_MULTIPLE;
    private static volatile @Nullable Thread mainThread;

    /** All members are static, but Open MPI lets a program call them on an instance. */
    public MPI() {}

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
        COMM_WORLD.setName("MPI_COMM_WORLD");
        COMM_SELF.setGroup(MPIException.wrap(() -> world.subgroup(new int[] {world.rank()}, 0)));
        COMM_SELF.setName("MPI_COMM_SELF");
        mainThread = Thread.currentThread();
        running = true;
        String[] rest = requireNonNull(isSetting.get(false)).toArray(String[]::new);
        describeStart(INFO_ENV.hints(), rest);
        return rest;
    }

    private static void describeStart(Map<String, String> hints, String[] arguments) throws MPIException {
        hints.put("command", System.getProperty("sun.java.command", "java").split(" ", 2)[0]);
        hints.put("argv", String.join(" ", arguments));
        hints.put("maxprocs", String.valueOf(COMM_WORLD.getSize()));
        hints.put("host", getProcessorName());
        hints.put("arch", System.getProperty("os.arch"));
        hints.put("wdir", System.getProperty("user.dir"));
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
        threadLevel = required;
        return required;
    }

    public static int queryThread() throws MPIException {
        return threadLevel;
    }

    public static boolean isThreadMain() throws MPIException {
        return Thread.currentThread().equals(mainThread);
    }

    /** Waits for all ranks, and leaves the world. */
    public static synchronized void Finalize() throws MPIException {
        running = false;
        try (MpiRuntime _ = runtime) {
            detachBuffer();
            COMM_WORLD.barrier();
            if (COMM_SELF.group() instanceof CollectiveGroup self) {
                self.close();
            }
        } finally {
            COMM_SELF.setGroup(null);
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

    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    public static String getLibVersion() {
        return "Collectives for the JVM " + BuildVersions.library();
    }

    /** Gives buffered sends as much room as the array has bytes. Each takes its own and {@link #BSEND_OVERHEAD} more. */
    public static void attachBuffer(byte[] buffer) throws MPIException {
        COMM_SELF.run(() -> BUFFERED_SENDS.attach(Operands.notNull(buffer)));
    }

    /** Waits until the buffered messages have gone, and returns the array, or null if none is attached. */
    public static byte @Nullable [] detachBuffer() throws MPIException {
        return COMM_SELF
                .checked(() -> Optional.ofNullable(BUFFERED_SENDS.detach()))
                .orElse(null);
    }

    /** The standard leaves this call to profilers, and has it do nothing without one. */
    public static void pControl(int level, @Nullable Object argument) {}

    /** Returns a direct buffer in this machine's byte order. */
    public static ByteBuffer newByteBuffer(int capacity) {
        return DirectBuffers.allocate(capacity);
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

package dev.collectives.mpi;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The reads and writes of a {@link File}. Every rank makes a call with {@code All}, and an error of the disk then fails it on all.
 * A call with {@code Begin} starts what the one with {@code End} waits for.
 */
abstract class FileCalls {
    // Collective accesses wait for other ranks, so independent ones must not queue behind them.
    private final SerialQueue collective = new SerialQueue();
    private final SerialQueue independent = new SerialQueue();

    /** This rank's pointer, as a position of the layout. */
    final AtomicLong pointer = new AtomicLong();

    private @Nullable Split split;

    private enum Direction {
        READ,
        WRITE
    }

    private enum Scope {
        INDEPENDENT,
        COLLECTIVE
    }

    /** Finds an access's position when it starts, given its bytes. Only an ordered access has to wait for the result. */
    private interface Place {
        LongSupplier take(long bytes);
    }

    private record Split(String call, Request request) {}

    FileCalls() {}

    /** A call with {@code At} takes an offset in etypes, and moves no pointer. */
    public Status readAt(long offset, Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.INDEPENDENT, at(offset), buffer, count, type);
    }

    public Request iReadAt(long offset, Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.READ, Scope.INDEPENDENT, at(offset), buffer, count, type);
    }

    public Status writeAt(long offset, Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.INDEPENDENT, at(offset), buffer, count, type);
    }

    public Request iWriteAt(long offset, Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.WRITE, Scope.INDEPENDENT, at(offset), buffer, count, type);
    }

    public Status readAtAll(long offset, Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public Request iReadAtAll(long offset, Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.READ, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public void readAtAllBegin(long offset, Object buffer, int count, Datatype type) throws MPIException {
        begin("readAtAll", Direction.READ, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public Status readAtAllEnd(Object buffer) throws MPIException {
        return end("readAtAll");
    }

    public Status writeAtAll(long offset, Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public Request iWriteAtAll(long offset, Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.WRITE, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public void writeAtAllBegin(long offset, Object buffer, int count, Datatype type) throws MPIException {
        begin("writeAtAll", Direction.WRITE, Scope.COLLECTIVE, at(offset), buffer, count, type);
    }

    public Status writeAtAllEnd(Object buffer) throws MPIException {
        return end("writeAtAll");
    }

    /** A call without an offset uses this rank's pointer, and moves it on by the items that it asks for. */
    public Status read(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.INDEPENDENT, this::atOwnPointer, buffer, count, type);
    }

    public Request iRead(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.READ, Scope.INDEPENDENT, this::atOwnPointer, buffer, count, type);
    }

    public Status write(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.INDEPENDENT, this::atOwnPointer, buffer, count, type);
    }

    public Request iWrite(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.WRITE, Scope.INDEPENDENT, this::atOwnPointer, buffer, count, type);
    }

    public Status readAll(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public Request iReadAll(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.READ, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public void readAllBegin(Object buffer, int count, Datatype type) throws MPIException {
        begin("readAll", Direction.READ, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public Status readAllEnd(Object buffer) throws MPIException {
        return end("readAll");
    }

    public Status writeAll(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public Request iWriteAll(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.WRITE, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public void writeAllBegin(Object buffer, int count, Datatype type) throws MPIException {
        begin("writeAll", Direction.WRITE, Scope.COLLECTIVE, this::atOwnPointer, buffer, count, type);
    }

    public Status writeAllEnd(Object buffer) throws MPIException {
        return end("writeAll");
    }

    /** A call with {@code Shared} uses the pointer that all ranks share. */
    public Status readShared(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.INDEPENDENT, this::atSharedPointer, buffer, count, type);
    }

    public Request iReadShared(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.READ, Scope.INDEPENDENT, this::atSharedPointer, buffer, count, type);
    }

    public Status writeShared(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.INDEPENDENT, this::atSharedPointer, buffer, count, type);
    }

    public Request iWriteShared(Buffer buffer, int count, Datatype type) throws MPIException {
        return start(Direction.WRITE, Scope.INDEPENDENT, this::atSharedPointer, buffer, count, type);
    }

    /** Every rank calls it, and they take their data from the shared pointer in the order of their ranks. */
    public Status readOrdered(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.READ, Scope.COLLECTIVE, this::inOrder, buffer, count, type);
    }

    public void readOrderedBegin(Object buffer, int count, Datatype type) throws MPIException {
        begin("readOrdered", Direction.READ, Scope.COLLECTIVE, this::inOrder, buffer, count, type);
    }

    public Status readOrderedEnd(Object buffer) throws MPIException {
        return end("readOrdered");
    }

    public Status writeOrdered(Object buffer, int count, Datatype type) throws MPIException {
        return run(Direction.WRITE, Scope.COLLECTIVE, this::inOrder, buffer, count, type);
    }

    public void writeOrderedBegin(Object buffer, int count, Datatype type) throws MPIException {
        begin("writeOrdered", Direction.WRITE, Scope.COLLECTIVE, this::inOrder, buffer, count, type);
    }

    public Status writeOrderedEnd(Object buffer) throws MPIException {
        return end("writeOrdered");
    }

    /** Throws if the file is closed. */
    abstract OpenFile file();

    abstract FileLayout layout();

    abstract SharedFilePointer sharedPointer();

    abstract Errhandler errhandler();

    /** Waits for the accesses that have been started, and returns the file, for a collective call. */
    final OpenFile settled() {
        independent.drain();
        collective.drain();
        return file();
    }

    final void requireNotSequential() {
        if (file().has(MPI.MODE_SEQUENTIAL)) {
            throw new Failure(
                    MPI.ERR_UNSUPPORTED_OPERATION,
                    file().errors.name() + ": it is sequential, so use the shared pointer");
        }
    }

    private Place at(long offset) {
        return _ -> {
            requireNotSequential();
            return known(layout().positionOf(offset));
        };
    }

    private LongSupplier atOwnPointer(long bytes) {
        requireNotSequential();
        return known(pointer.getAndAdd(bytes));
    }

    private LongSupplier atSharedPointer(long bytes) {
        return known(sharedPointer().getAndAdd(bytes));
    }

    private LongSupplier inOrder(long bytes) {
        return () -> sharedPointer().takeInOrder(bytes);
    }

    private static LongSupplier known(long position) {
        return () -> position;
    }

    private Status run(Direction direction, Scope scope, Place place, Object buffer, int count, Datatype type)
            throws MPIException {
        return errhandler().check(() -> {
            Supplier<Status> access = prepare(direction, scope, place, buffer, count, type);
            if (scope == Scope.COLLECTIVE) {
                collective.drain();
            }
            return access.get();
        });
    }

    private Request start(Direction direction, Scope scope, Place place, Object buffer, int count, Datatype type)
            throws MPIException {
        SerialQueue queue = scope == Scope.COLLECTIVE ? collective : independent;
        return new Request(
                errhandler().check(() -> queue.start(prepare(direction, scope, place, buffer, count, type))),
                this::errhandler);
    }

    private void begin(
            String call, Direction direction, Scope scope, Place place, Object buffer, int count, Datatype type)
            throws MPIException {
        if (split != null) {
            throw errhandler()
                    .handle(new Failure(MPI.ERR_OTHER, "Call " + split.call + "End before " + call + "Begin"));
        }
        split = new Split(call, start(direction, scope, place, buffer, count, type));
    }

    private Status end(String call) throws MPIException {
        Split begun = split;
        if (begun == null || !begun.call.equals(call)) {
            throw errhandler().handle(new Failure(MPI.ERR_OTHER, "Call " + call + "Begin before " + call + "End"));
        }
        split = null;
        return begun.request.waitStatus();
    }

    /** A collective access first agrees that all ranks' arguments are good, so that none waits for one that has thrown. */
    private Supplier<Status> prepare(
            Direction direction, Scope scope, Place place, Object buffer, int count, Datatype type) {
        OpenFile file = file();
        if (scope == Scope.INDEPENDENT) {
            return bind(direction, scope, place, buffer, count, type);
        }
        try {
            Supplier<Status> access = bind(direction, scope, place, buffer, count, type);
            return () -> {
                file.errors.agree(file.ranks, null);
                return access.get();
            };
        } catch (RuntimeException e) {
            return () -> {
                file.errors.agree(file.ranks, e);
                throw e;
            };
        }
    }

    /** Checks the arguments and moves the pointer, and returns the rest of the access. */
    private Supplier<Status> bind(
            Direction direction, Scope scope, Place place, Object buffer, int count, Datatype type) {
        OpenFile file = file();
        FileLayout layout = layout();
        boolean writes = direction == Direction.WRITE;
        file.requireAllowed(writes);
        Operands data = new Operands();
        TypedBuffer items = (writes ? data.in(buffer, count, type) : data.out(buffer, count, type)).as(DataType.INT8);
        TypedBuffer bytes = layout.isSwapped
                ? data.swapped(items, new TypeSignature.Repeated(type.signature(), count), !writes)
                : items;
        LongSupplier start = place.take(bytes.count());
        return () -> {
            long position = start.getAsLong();
            long moved = scope == Scope.COLLECTIVE
                    ? new TwoPhaseAccess(file, writes, layout, position, bytes).run()
                    : file.errors.check(() -> file.access(writes, layout, position, bytes));
            data.writeBack();
            return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, moved);
        };
    }
}

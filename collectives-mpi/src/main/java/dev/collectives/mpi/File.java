package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveGroup;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that the ranks of a communicator have opened together. They must all reach it under its name. */
public final class File extends FileCalls {
    private final OpenFile file;
    private final Group group;
    private final SharedFilePointer sharedPointer;
    private volatile FileLayout layout;
    private volatile Info info;
    private volatile Errhandler errhandler = MPI.ERRORS_RETURN;
    private volatile boolean closed;

    public File(Comm comm, String name, int mode) throws MPIException {
        this(comm, name, mode, MPI.INFO_NULL);
    }

    /** Every rank calls it, with the same mode: one or more of {@code MPI.MODE_*}. */
    public File(Comm comm, String name, int mode, Info hints) throws MPIException {
        if (comm.isInter()) {
            throw new MPIException(MPI.ERR_COMM, name + ": an intercommunicator cannot open a file", null);
        }
        group = comm.getGroup();
        info = Info.copyOf(hints);
        CollectiveGroup ranks = MPIException.wrap(() -> comm.group().duplicate());
        try {
            file = new OpenFile(ranks, name, mode);
            layout = new FileLayout(0, MPI.BYTE, MPI.BYTE, "native", true);
            sharedPointer = new SharedFilePointer(ranks, file.path, file.errors);
            if (file.has(MPI.MODE_APPEND)) {
                sharedPointer.move(_ -> file.size());
                pointer.set(sharedPointer.get());
                // No rank may write before all have the end.
                ranks.barrier();
            }
        } catch (RuntimeException e) {
            ranks.close();
            throw MPIException.of(e);
        }
        Communicator.abortWithProgram(this, ranks);
    }

    public static void delete(String name) throws MPIException {
        MPIException.wrap(() -> new FileErrors(name).check(() -> {
            Files.delete(Path.of(name));
            return name;
        }));
    }

    public static void delete(String name, Info hints) throws MPIException {
        delete(name);
    }

    /** Every rank calls it. */
    public void close() throws MPIException {
        run(() -> {
            OpenFile open = settled();
            closed = true;
            Communicator.abortWithProgram(this, null);
            open.close(sharedPointer::delete);
        });
    }

    /** Every rank calls it. What any rank has written is then on the disk. */
    public void sync() throws MPIException {
        run(() -> settled().sync());
    }

    /** Every rank calls it. */
    public void setSize(long size) throws MPIException {
        run(() -> settled().resize(size, false));
    }

    /** Every rank calls it. It extends the file with zeros to at least this size. */
    public void preallocate(long size) throws MPIException {
        run(() -> settled().resize(size, true));
    }

    public long getSize() throws MPIException {
        return errhandler.check(() -> file().size());
    }

    public Group getGroup() throws MPIException {
        getAMode();
        return Group.union(group, MPI.GROUP_EMPTY);
    }

    public int getAMode() throws MPIException {
        return errhandler.check(() -> file().mode);
    }

    public void setInfo(Info hints) throws MPIException {
        info = Info.copyOf(hints);
    }

    public Info getInfo() throws MPIException {
        return Info.copyOf(info);
    }

    /** Every rank calls it. From the displacement in bytes on, this rank then sees the data of one filetype after another. */
    public void setView(long displacement, Datatype etype, Datatype filetype, String representation)
            throws MPIException {
        run(() -> {
            settled();
            // A view that fails on any rank changes nothing on all.
            FileLayout[] next = new FileLayout[1];
            sharedPointer.move(position -> {
                long start = displacement == MPI.DISPLACEMENT_CURRENT ? layout.offsetOf(position) : displacement;
                next[0] = new FileLayout(start, etype, filetype, representation, !file.has(MPI.MODE_RDONLY));
                return 0;
            });
            layout = next[0];
            pointer.set(0);
        });
    }

    public void setView(long displacement, Datatype etype, Datatype filetype, String representation, Info hints)
            throws MPIException {
        setView(displacement, etype, filetype, representation);
        if (!hints.isNull()) {
            setInfo(hints);
        }
    }

    public FileView getView() {
        FileView view = layout.view;
        return new FileView(
                view.getDisp(), view.getEType().keep(), view.getFileType().keep(), view.getDataRep());
    }

    /** Returns the extent in the units of {@link Datatype#getExtent}. It is the same in every representation. */
    public int getTypeExtent(Datatype type) throws MPIException {
        return type.getExtent();
    }

    /** Moves this rank's pointer by etypes, from {@link MPI#SEEK_SET}, {@link MPI#SEEK_CUR} or {@link MPI#SEEK_END}. */
    public void seek(long offset, int whence) throws MPIException {
        run(() -> pointer.set(target(pointer.get(), offset, whence)));
    }

    /** Every rank calls it, with the same arguments. */
    public void seekShared(long offset, int whence) throws MPIException {
        run(() -> {
            settled();
            sharedPointer.move(position -> target(position, offset, whence));
        });
    }

    public long getPosition() throws MPIException {
        return errhandler.check(() -> pointer.get() / layout().etypeBytes);
    }

    public long getPositionShared() throws MPIException {
        return errhandler.check(() -> sharedPointer.get() / layout().etypeBytes);
    }

    public long getByteOffset(long offset) throws MPIException {
        return errhandler.check(() -> layout().offsetOf(layout.positionOf(offset)));
    }

    /** Every rank calls it. While it is on, each access holds a lock on the file, so that no other sees a part of it. */
    public void setAtomicity(boolean isAtomic) throws MPIException {
        run(() -> {
            settled().isAtomic = isAtomic;
            file.ranks.barrier();
        });
    }

    public boolean getAtomicity() throws MPIException {
        return errhandler.check(() -> file().isAtomic);
    }

    public void setErrhandler(Errhandler handler) throws MPIException {
        errhandler = errhandler.check(() -> requireNonNull(handler, "The error handler is null"));
    }

    public Errhandler getErrhandler() throws MPIException {
        return errhandler;
    }

    public void callErrhandler(int errorCode) throws MPIException {
        errhandler.call(errorCode);
    }

    @Override
    OpenFile file() {
        if (closed) {
            throw new Failure(MPI.ERR_FILE, file.errors.name() + ": it has been closed");
        }
        return file;
    }

    @Override
    FileLayout layout() {
        file();
        return layout;
    }

    @Override
    SharedFilePointer sharedPointer() {
        return sharedPointer;
    }

    @Override
    Errhandler errhandler() {
        return errhandler;
    }

    private long target(long position, long offset, int whence) {
        requireNotSequential();
        long from = switch (whence) {
            case MPI.SEEK_SET -> 0;
            case MPI.SEEK_CUR -> position;
            case MPI.SEEK_END -> layout.bytesBelow(file.size());
            default ->
                throw new Failure(MPI.ERR_ARG, "A seek starts at SEEK_SET, SEEK_CUR or SEEK_END, but got " + whence);
        };
        return layout.positionOf(Math.addExact(Math.ceilDiv(from, layout.etypeBytes), offset));
    }

    private void run(Runnable call) throws MPIException {
        errhandler.run(call);
    }
}

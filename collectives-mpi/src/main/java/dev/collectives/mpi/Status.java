package dev.collectives.mpi;

/** Describes the message that a receive or a probe has matched, or the data that a file access has moved. */
public final class Status {
    private final int source;
    private final int tag;
    private long bytes;
    private boolean cancelled;
    private int index = MPI.UNDEFINED;

    Status() {
        this(MPI.ANY_SOURCE, MPI.ANY_TAG, 0);
    }

    Status(int source, int tag, long bytes) {
        this.source = source;
        this.tag = tag;
        this.bytes = bytes;
    }

    public int getSource() {
        return source;
    }

    public int getTag() {
        return tag;
    }

    /** A call that fails throws, so this is always {@link MPI#SUCCESS}. */
    public int getError() {
        return MPI.SUCCESS;
    }

    /** Returns the number of items, or {@link MPI#UNDEFINED} if that is not a whole number. */
    public int getCount(Datatype type) throws MPIException {
        long item = type.elements() * type.element().byteSize();
        return item == 0 ? 0 : asInt(bytes % item == 0 ? bytes / item : MPI.UNDEFINED);
    }

    /** Returns the number of basic elements, or {@link MPI#UNDEFINED} if the data ends inside one. */
    public int getElements(Datatype type) throws MPIException {
        return asInt(getElementsX(type).getCount());
    }

    public Count getElementsX(Datatype type) throws MPIException {
        TypeSignature item = type.signature();
        long elements = item.bytes() == 0 ? 0 : new TypeSignature.Repeated(item, Long.MAX_VALUE).elementsIn(bytes);
        return new Count(elements < 0 ? MPI.UNDEFINED : elements);
    }

    public void setElements(Datatype type, int count) throws MPIException {
        setElementsX(type, new Count(count));
    }

    public void setElementsX(Datatype type, Count count) throws MPIException {
        TypeSignature item = type.signature();
        long elements = MPIException.wrap(() -> Failure.requireCount(count.getCount()));
        bytes = item.elements() == 0 ? 0 : new TypeSignature.Repeated(item, Long.MAX_VALUE).bytesOf(elements);
    }

    public boolean isCancelled() throws MPIException {
        return cancelled;
    }

    public void setCancelled(boolean cancelled) throws MPIException {
        this.cancelled = cancelled;
    }

    /** Returns the index of the request in the array that was waited for. */
    public int getIndex() {
        return index;
    }

    Status withIndex(int place) {
        index = place;
        return this;
    }

    private static int asInt(long count) {
        return count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
    }
}

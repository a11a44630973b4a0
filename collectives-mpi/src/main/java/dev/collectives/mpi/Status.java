package dev.collectives.mpi;

import dev.collectives.Envelope;

/** Describes the message that a receive has matched. */
public final class Status {
    private final int source;
    private final int tag;
    private final long bytes;
    private int index = MPI.UNDEFINED;

    Status() {
        source = MPI.ANY_SOURCE;
        tag = MPI.ANY_TAG;
        bytes = 0;
    }

    Status(Envelope envelope, Datatype type) {
        source = envelope.source();
        tag = envelope.tag();
        bytes = envelope.count() * type.element().byteSize();
    }

    public int getSource() {
        return source;
    }

    public int getTag() {
        return tag;
    }

    /** Returns the number of items received, or {@link MPI#UNDEFINED} if that is not a whole number. */
    public int getCount(Datatype type) throws MPIException {
        long item = type.elements() * type.element().byteSize();
        return item == 0 ? 0 : bytes % item == 0 ? (int) (bytes / item) : MPI.UNDEFINED;
    }

    public int getElements(Datatype type) throws MPIException {
        return (int) (bytes / type.element().byteSize());
    }

    /** Returns the index of the request in the array that was waited for. */
    public int getIndex() {
        return index;
    }

    Status withIndex(int place) {
        index = place;
        return this;
    }
}

package dev.collectives.mpi;

/** The source and destination of a shift along a grid. Past an edge, the rank is {@link MPI#PROC_NULL}. */
public final class ShiftParms {
    private final int source;
    private final int destination;

    ShiftParms(int source, int destination) {
        this.source = source;
        this.destination = destination;
    }

    public int getRankSource() {
        return source;
    }

    public int getRankDest() {
        return destination;
    }
}

package dev.collectives.mpi;

/** The two ends of a shift along a grid. Past an edge lies {@link MPI#PROC_NULL}. */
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

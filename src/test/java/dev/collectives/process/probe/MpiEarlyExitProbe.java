package dev.collectives.process.probe;

import dev.collectives.mpi.Comm;
import dev.collectives.mpi.MPI;
import dev.collectives.mpi.MPIException;

/** A worker that returns without its result, and a master that waits for one from any rank. */
public final class MpiEarlyExitProbe {
    private MpiEarlyExitProbe() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Comm work = MPI.COMM_WORLD.dup();
        if (work.getRank() == 1) {
            work.recv(new int[1], 1, MPI.INT, 0, 0);
            return;
        }
        work.send(new int[1], 1, MPI.INT, 1, 0);
        try {
            work.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0);
        } catch (MPIException e) {
            System.out.println(e.getMessage());
        }
    }
}

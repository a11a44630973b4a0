package dev.collectives.process.probe;

import dev.collectives.mpi.MPI;
import dev.collectives.mpi.MPIException;
import java.util.Locale;

/** Integrates pi, as it would be written for Open MPI's bindings. */
public final class MpiProbe {
    private MpiProbe() {}

    public static void main(String[] args) throws MPIException {
        int steps = Integer.parseInt(MPI.Init(args)[0]);
        double[] pi = new double[1];
        for (int step = MPI.COMM_WORLD.getRank(); step < steps; step += MPI.COMM_WORLD.getSize()) {
            double x = (step + 0.5) / steps;
            pi[0] += 4 / (1 + x * x) / steps;
        }
        MPI.COMM_WORLD.allReduce(pi, 1, MPI.DOUBLE, MPI.SUM);
        System.out.printf(Locale.ROOT, "pi %.6f on %d ranks%n", pi[0], MPI.COMM_WORLD.getSize());
        MPI.Finalize();
    }
}

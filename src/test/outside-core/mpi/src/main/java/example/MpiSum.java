package example;

import dev.collectives.mpi.MPI;
import dev.collectives.mpi.MPIException;
import java.util.List;

/** Sums the ranks. With the argument {@code quit}, rank 1 then ends without {@code Finalize}. */
public final class MpiSum {
    private MpiSum() {}

    public static void main(String[] args) throws MPIException {
        List<String> own = List.of(MPI.Init(args));
        int[] sum = {MPI.COMM_WORLD.getRank() + 1};
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
        System.out.println("sum " + sum[0] + " " + own);
        if (!own.contains("quit")) {
            MPI.Finalize();
        } else if (MPI.COMM_WORLD.getRank() == 0) {
            try {
                MPI.COMM_WORLD.recv(sum, 1, MPI.INT, MPI.ANY_SOURCE, 0);
            } catch (MPIException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}

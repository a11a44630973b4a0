import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.mpi.Comm;
import dev.collectives.mpi.Datatype;
import dev.collectives.mpi.File;
import dev.collectives.mpi.MPI;
import dev.collectives.mpi.MPIException;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * Times calls through the MPI facade against the same calls of the template under it, and a collective write against
 * independent ones. Two or more ranks run it, with the name of a file that they may create. See docs/mpi.md.
 */
public final class MpiFacade {
    private static final int ROUNDS = 41;
    private static final int PIECES = 1 << 20;
    private static final int FILE_ROUNDS = 5;

    private interface Loop {
        void run(int calls) throws MPIException;
    }

    private MpiFacade() {}

    public static void main(String[] args) throws Exception {
        String name = MPI.Init(args)[0];
        Method group = Class.forName("dev.collectives.mpi.Communicator").getDeclaredMethod("group");
        group.setAccessible(true);
        for (int bytes : new int[] {8, 1 << 20}) {
            calls(MPI.COMM_WORLD, (CollectiveTemplate) group.invoke(MPI.COMM_WORLD), bytes);
        }
        writes(MPI.COMM_WORLD, name);
        MPI.Finalize();
    }

    private static void calls(Comm comm, CollectiveTemplate template, int bytes) throws MPIException {
        int count = bytes / Double.BYTES;
        double[] in = new double[count];
        double[] out = new double[count];
        TypedBuffer typedIn = TypedBuffer.of(in);
        TypedBuffer typedOut = TypedBuffer.of(out);
        int rank = comm.getRank();
        int calls = Math.clamp(200_000_000 / bytes, 1, 50_000);
        compare(
                "round trip of " + bytes + " B",
                calls,
                ROUNDS,
                times -> {
                    for (int turn = rank; rank < 2 && turn < 2 * times + rank; turn++) {
                        if (turn % 2 == 0) {
                            comm.send(in, count, MPI.DOUBLE, 1 - rank, 0);
                        } else {
                            comm.recv(out, count, MPI.DOUBLE, 1 - rank, 0);
                        }
                    }
                },
                times -> {
                    for (int turn = rank; rank < 2 && turn < 2 * times + rank; turn++) {
                        if (turn % 2 == 0) {
                            template.send(typedIn, 1 - rank, 0);
                        } else {
                            template.receive(typedOut, 1 - rank, 0);
                        }
                    }
                });
        compare(
                "allreduce of " + bytes + " B",
                calls,
                ROUNDS,
                times -> {
                    for (int call = 0; call < times; call++) {
                        comm.allReduce(in, out, count, MPI.DOUBLE, MPI.SUM);
                    }
                },
                times -> {
                    for (int call = 0; call < times; call++) {
                        template.allReduce(typedIn, typedOut, ReduceOp.SUM);
                    }
                });
    }

    private static void writes(Comm comm, String name) throws MPIException {
        File file = new File(comm, name, MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_WRONLY | MPI.MODE_DELETE_ON_CLOSE);
        Datatype interleaved = Datatype.createResized(MPI.DOUBLE, 0, Double.BYTES * comm.getSize());
        interleaved.commit();
        file.setView((long) Double.BYTES * comm.getRank(), MPI.DOUBLE, interleaved, "native");
        double[] values = new double[PIECES];
        compare(
                "independent and collective write",
                1,
                FILE_ROUNDS,
                _ -> file.writeAt(0, values, PIECES, MPI.DOUBLE),
                _ -> file.writeAtAll(0, values, PIECES, MPI.DOUBLE));
        file.close();
    }

    /** Runs the two in turns, and prints their medians and the median of their ratios. */
    private static void compare(String what, int calls, int rounds, Loop first, Loop second) throws MPIException {
        double[][] micros = new double[3][rounds];
        for (int round = 0; round < rounds; round++) {
            micros[0][round] = time(first, calls);
            micros[1][round] = time(second, calls);
            micros[2][round] = micros[0][round] / micros[1][round];
        }
        Arrays.stream(micros).forEach(Arrays::sort);
        if (MPI.COMM_WORLD.getRank() == 0) {
            int median = rounds / 2;
            IO.println("%s: %.3f and %.3f us, ratio %.2f"
                    .formatted(what, micros[0][median], micros[1][median], micros[2][median]));
        }
    }

    private static double time(Loop loop, int calls) throws MPIException {
        MPI.COMM_WORLD.barrier();
        long start = System.nanoTime();
        loop.run(calls);
        MPI.COMM_WORLD.barrier();
        return (System.nanoTime() - start) / 1e3 / calls;
    }
}

package dev.collectives.mpi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks what a program of several processes is told when one of them ends early. */
@Tag("slow")
class FailedCallTest {
    private static final int SIZE = 3;
    private static final int CALLER = 1;
    private static final int VICTIM = 2;

    private final List<Process> ranks = new ArrayList<>();

    enum Ending {
        KILLED,
        WITHOUT_FINALIZE,
        FATAL_ERROR
    }

    /** One rank runs ahead into a barrier. The others make no call, and end with their input, or fail on a line of it. */
    static final class Program {
        public static void main(String[] args) throws MPIException {
            MPI.Init(args);
            IO.println("joined");
            if (IO.readln() != null) {
                MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_ARE_FATAL);
                MPI.COMM_WORLD.send(null, 0, MPI.INT, SIZE, 0);
            }
            if (MPI.COMM_WORLD.getRank() == CALLER) {
                MPI.COMM_WORLD.bcast(new int[1], 1, MPI.INT, CALLER);
                announceWhenAsleep(Thread.currentThread());
                try {
                    MPI.COMM_WORLD.barrier();
                } catch (MPIException e) {
                    IO.println("failed: " + e.getMessage());
                }
            }
        }

        private static void announceWhenAsleep(Thread caller) {
            Thread.ofPlatform().daemon().start(() -> {
                do {
                    LockSupport.parkNanos(50_000_000);
                } while (caller.getState() == Thread.State.RUNNABLE);
                IO.println("waiting");
            });
        }

        private Program() {}
    }

    @AfterEach
    void killRanks() {
        ranks.forEach(Process::destroyForcibly);
    }

    @ParameterizedTest
    @EnumSource
    void theFailureNamesTheCallThatFailed(Ending ending) throws IOException {
        start();
        for (int rank = 0; rank < SIZE; rank++) {
            awaitLine(rank, "joined");
        }
        ranks.get(CALLER).getOutputStream().close();
        awaitLine(CALLER, "waiting");

        switch (ending) {
            case KILLED -> ranks.get(VICTIM).destroyForcibly();
            case WITHOUT_FINALIZE -> ranks.get(VICTIM).getOutputStream().close();
            case FATAL_ERROR -> {
                ranks.get(VICTIM).outputWriter(UTF_8).append('\n').flush();
                assertThat(awaitLine(VICTIM, "MPI error of class " + MPI.ERR_RANK))
                        .contains("destination is 3");
            }
        }

        assertThat(awaitLine(CALLER, "failed: "))
                .contains("barrier #2", "rank " + VICTIM)
                .doesNotContain("joining");
    }

    private void start() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        for (int rank = 0; rank < SIZE; rank++) {
            ranks.add(new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx64m",
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-XX:-UsePerfData",
                            "--enable-native-access=ALL-UNNAMED",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Program.class.getName(),
                            "--collectives.ucx.net-devices=lo",
                            "--collectives.cluster.coordinator=127.0.0.1:" + port,
                            "--collectives.cluster.size=" + SIZE,
                            "--collectives.cluster.rank=" + rank)
                    .redirectErrorStream(true)
                    .start());
        }
    }

    private String awaitLine(int rank, String prefix) throws IOException {
        List<String> skipped = new ArrayList<>();
        for (String line; (line = ranks.get(rank).inputReader(UTF_8).readLine()) != null; skipped.add(line)) {
            if (line.startsWith(prefix)) {
                return line;
            }
        }
        throw new AssertionError("Rank %d ended without a line \"%s\": %s".formatted(rank, prefix, skipped));
    }
}

package dev.collectives.app.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.OutputRelay;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.timing.TimedOperation;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a bundle's {@code run} starts. It runs the benchmark's ranks and Open MPI in turns. The system property {@code
 * bundle} names the bundle's folder.
 */
public final class BundleRun {
    private static final String OVER_UCX =
            "--mca pml ucx --mca btl self --mca pml_ucx_tls any --mca pml_ucx_devices any";
    private static final String OWN_SHARED_MEMORY = "--mca pml ob1 --mca btl sm,self";

    private final Path folder = Path.of(System.getProperty("bundle"));
    private final List<String> words;
    private final BundleOptions options;

    private BundleRun(List<String> words) {
        this.words = words;
        options = new BundleOptions(words);
    }

    public static void main(String[] args) {
        List<String> words = List.of(args);
        try {
            if (words.contains("--help") || words.contains("-h")) {
                System.out.println(BundleOptions.USAGE);
            } else {
                new BundleRun(words).run();
            }
        } catch (RuntimeException | InterruptedException e) {
            CommandException failure = CommandException.of(e);
            System.err.println(failure.line());
            System.exit(failure.status());
        }
    }

    private void run() throws InterruptedException {
        if (!options.compares()) {
            System.out.print(runRanks());
            return;
        }
        Comparison comparison = new Comparison();
        for (int round = 1; round <= options.rounds(); round++) {
            System.err.println("Round " + round + " of " + options.rounds());
            for (Map.Entry<String, String> peer : peers().entrySet()) {
                comparison.addPeer(peer.getKey(), runReference(peer.getValue()));
            }
            comparison.addOwn(runRanks());
        }
        System.out.print(comparison.table());
    }

    /** Returns the options of each way to run Open MPI. Over UCX it would not yield a core that another rank needs. */
    private Map<String, String> peers() {
        return options.ranks() > Runtime.getRuntime().availableProcessors()
                ? Map.of(
                        "openmpi-sm", OWN_SHARED_MEMORY + " --oversubscribe --bind-to none --mca mpi_yield_when_idle 1")
                : new TreeMap<>(Map.of(
                        "openmpi-sm", OWN_SHARED_MEMORY + " --use-hwthread-cpus",
                        "openmpi-ucx", OVER_UCX + " --use-hwthread-cpus"));
    }

    private String runReference(String mpiOptions) throws InterruptedException {
        Path mpi = folder.resolve("native");
        List<String> command =
                new ArrayList<>(List.of(mpi.resolve("bin/mpirun").toString(), "-n", "" + options.ranks()));
        command.addAll(List.of(mpiOptions.split(" ", -1)));
        command.addAll(List.of(
                mpi.resolve("bin/reference").toString(),
                options.operations().stream().map(TimedOperation::label).collect(joining(",")),
                options.bytes().stream().map(String::valueOf).collect(joining(","))));
        return outputOf(1, command, "Open MPI");
    }

    private String runRanks() throws InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                folder.resolve("jdk/bin/java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-Dslf4j.internal.verbosity=ERROR",
                "-Dcollectives.ucx.home=" + folder.resolve("native"),
                "-cp",
                System.getProperty("java.class.path"),
                BundleRank.class.getName()));
        command.addAll(words);
        return outputOf(options.ranks(), command, "The benchmark");
    }

    private static String outputOf(int copies, List<String> command, String what) throws InterruptedException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        OutputRelay output = OutputRelay.to(new PrintStream(bytes, true, UTF_8));
        OutputRelay errors = OutputRelay.to(System.err).without(OutputRelay.INCUBATOR_WARNING);
        try (RankProcesses processes = new RankProcesses(copies)) {
            for (int rank = 0; rank < copies; rank++) {
                processes.start(rank, new ProcessBuilder(command), output, errors);
            }
            processes.await().ifPresent(failure -> {
                throw CommandException.failure(what + " failed with status " + failure.status());
            });
        }
        return bytes.toString(UTF_8);
    }
}

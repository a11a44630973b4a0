package dev.collectives.app.rank;

import dev.collectives.app.cli.Boot;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.launch.Relay;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Starts a JVM for each rank, and runs a {@link RankProgram} on all of them. */
public final class Ranks {
    private static final List<String> JVM_FLAGS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // What Hazelcast asks for.
            "--sun-misc-unsafe-memory-access=allow",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-opens=java.management/sun.management=ALL-UNNAMED",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED",
            // The ranks share this host's cores, and calls make no garbage.
            "-XX:+UseSerialGC",
            // The JVM would log to standard output, which is for results.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off,aot*=off:stderr");

    /** No flag turns this off. */
    private static final String INCUBATOR_WARNING = "WARNING: Using incubator modules: jdk.incubator.vector";

    private Ranks() {}

    /** Returns when all ranks have succeeded. What they print as results has gone to standard output by then. */
    public static <T> void run(Class<? extends RankProgram<T>> program, int size, IntFunction<T> taskOfRank)
            throws InterruptedException {
        run(program, new LocalWorld(size), true, Map.of(), taskOfRank);
    }

    /** The same in a world of the caller's choice, which it closes, and with more variables for the ranks. */
    public static <T> void run(
            Class<? extends RankProgram<T>> program,
            LocalWorld world,
            boolean vectors,
            Map<String, String> variables,
            IntFunction<T> taskOfRank)
            throws InterruptedException {
        try (world) {
            start(program, world, vectors, _ -> variables, taskOfRank);
            world.await().ifPresent(failure -> {
                throw CommandException.failure(failure.describe());
            });
        }
    }

    /** Returns at once. Without {@code vectors}, the JVMs lack the Vector API. */
    public static <T> void start(
            Class<? extends RankProgram<T>> program,
            LocalWorld world,
            boolean vectors,
            IntFunction<Map<String, String>> variablesOfRank,
            IntFunction<T> taskOfRank) {
        for (int rank = 0; rank < world.size(); rank++) {
            ProcessBuilder jvm = jvm(program, rank, vectors);
            jvm.environment().putAll(variablesOfRank.apply(rank));
            Process process = world.start(
                    rank,
                    jvm,
                    Relay.to(Boot.STANDARD_OUTPUT),
                    Relay.to(System.err).prefixed(rank).without(INCUBATOR_WARNING));
            T task = taskOfRank.apply(rank);
            Thread.ofPlatform().daemon().start(() -> send(task, process.getOutputStream()));
        }
    }

    private static ProcessBuilder jvm(Class<?> program, int rank, boolean vectors) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_FLAGS);
        if (vectors) {
            command.add("--add-modules=jdk.incubator.vector");
        }
        command.addAll(archiveFlags(rank));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(RankApplication.class.getName(), program.getName()));
        return new ProcessBuilder(command);
    }

    /** After a build, {@code ./collectives} has one rank archive the classes that it loads, for later ranks to map. */
    private static List<String> archiveFlags(int rank) {
        String toRecord = System.getProperty("app.rank-archive.record");
        if (toRecord != null && rank == 0) {
            return List.of("-XX:ArchiveClassesAtExit=" + toRecord);
        }
        String recorded = System.getProperty("app.rank-archive");
        return recorded == null ? List.of() : List.of("-XX:SharedArchiveFile=" + recorded);
    }

    /** Leaves the stream open: its end tells the rank that this process is gone. */
    private static void send(Object task, OutputStream rank) {
        try {
            rank.write(JsonMapper.shared().writeValueAsBytes(task));
            rank.write('\n');
            rank.flush();
        } catch (IOException e) {
            LoggerFactory.getLogger(Ranks.class).debug("A rank ended before it had its task", e); // Its status tells.
        }
    }
}

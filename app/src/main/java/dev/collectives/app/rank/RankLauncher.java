package dev.collectives.app.rank;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.OutputRelay;
import dev.collectives.app.process.RankProcesses;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Starts a JVM for each rank, and runs a {@link RankProgram} on all of them. */
public final class RankLauncher {

    private RankLauncher() {}

    /** Returns when all ranks have succeeded and their results have been relayed to standard output. */
    public static <T> void run(
            Class<? extends RankProgram<T>> program, int size, JvmProfile jvm, IntFunction<T> taskOfRank)
            throws InterruptedException {
        run(program, new RankProcesses(size), jvm, Map.of(), taskOfRank);
    }

    /** Runs the program in the given processes, with extra environment variables, and then closes them. */
    public static <T> void run(
            Class<? extends RankProgram<T>> program,
            RankProcesses world,
            JvmProfile jvm,
            Map<String, String> variables,
            IntFunction<T> taskOfRank)
            throws InterruptedException {
        try (world) {
            start(program, world, jvm, _ -> variables, taskOfRank);
            world.await().ifPresent(failure -> {
                throw CommandException.failure(
                        world.isWholeWorld() ? failure.describe() : "this rank failed with status " + failure.status());
            });
        }
    }

    /** Starts the ranks and does not wait for them. */
    public static <T> void start(
            Class<? extends RankProgram<T>> program,
            RankProcesses world,
            JvmProfile jvm,
            IntFunction<Map<String, String>> variablesOfRank,
            IntFunction<T> taskOfRank) {
        for (int rank = 0; rank < world.size(); rank++) {
            ProcessBuilder command = command(program, rank, jvm);
            command.environment().putAll(variablesOfRank.apply(rank));
            OutputRelay errors = OutputRelay.to(System.err).without(OutputRelay.INCUBATOR_WARNING);
            Process process = world.start(
                    rank,
                    command,
                    OutputRelay.to(CliStartup.STANDARD_OUTPUT),
                    world.isWholeWorld() ? errors.prefixed(rank) : errors);
            T task = taskOfRank.apply(rank);
            Thread.ofPlatform().daemon().start(() -> send(task, process.getOutputStream()));
        }
    }

    private static ProcessBuilder command(Class<?> program, int rank, JvmProfile jvm) {
        List<String> command = new ArrayList<>(jvm.command(rank));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(RankApplication.class.getName(), program.getName()));
        return new ProcessBuilder(command);
    }

    /** Writes the task and leaves the stream open, because the rank halts when the stream ends. */
    private static void send(Object task, OutputStream rank) {
        try {
            rank.write(JsonMapper.shared().writeValueAsBytes(task));
            rank.write('\n');
            rank.flush();
        } catch (IOException e) {
            LoggerFactory.getLogger(RankLauncher.class)
                    .debug("A rank ended before it had its task", e); // Its exit status is reported.
        }
    }
}

package dev.collectives.app.rank;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandException;
import dev.collectives.autoconfigure.CollectivesAutoConfiguration;
import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.tooling.starter.ToolingBeans;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.GenericTypeResolver;
import tools.jackson.databind.json.JsonMapper;

/** One rank's process. Its argument is the class of a {@link RankProgram}, and its first line of input is the task. */
@Import({CollectivesAutoConfiguration.class, ToolingBeans.class})
public final class RankApplication {
    private RankApplication() {}

    public static void main(String[] args) throws Exception {
        BufferedReader launcher = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        String task = launcher.readLine();
        Thread.ofPlatform().daemon().name("launcher-watch").start(() -> haltAtEndOf(launcher));
        System.exit(run(Class.forName(args[0]), task));
    }

    private static int run(Class<?> type, String task) throws InterruptedException {
        ApplicationContext context;
        try {
            context = CliStartup.start(RankApplication.class, type);
        } catch (RuntimeException e) {
            return CommandException.FAILED; // Boot has logged the cause.
        }
        try {
            run((RankProgram<?>) context.getBean(type), task);
            // Closing the world tells the other ranks that this one left. Hazelcast is not closed, because that would
            // start JMX only to find nothing to unregister.
            context.getBean(LocalRank.class).leave();
            Runtime.getRuntime().halt(0);
        } catch (CollectiveException | CommandException e) {
            System.err.println(e.getMessage());
        } catch (OutOfMemoryError e) {
            System.err.println("Out of memory: " + e.getMessage());
        } catch (RuntimeException | Error e) { // Hazelcast's threads would keep the process alive.
            LoggerFactory.getLogger(type).error("The rank failed", e);
        }
        return CommandException.FAILED;
    }

    @SuppressWarnings("unchecked") // The class is the program's own T.
    private static <T> void run(RankProgram<T> program, String task) throws InterruptedException {
        Class<T> type = (Class<T>) GenericTypeResolver.resolveTypeArgument(program.getClass(), RankProgram.class);
        program.run(JsonMapper.shared().readValue(task, requireNonNull(type)), CliStartup.results());
    }

    /**
     * Halts when standard input ends. The launcher holds it open for life, so even a killed launcher leaves no rank.
     */
    private static void haltAtEndOf(BufferedReader launcher) {
        try {
            launcher.transferTo(Writer.nullWriter());
        } catch (IOException e) {
            System.err.println("Lost the launcher: " + e.getMessage());
        }
        Runtime.getRuntime().halt(CommandException.FAILED);
    }
}

package dev.collectives.app.tune;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One rank of a world that was started to run a {@link TuneJob}. */
final class TuneRank implements RankProgram<TuneRank.Task> {
    /** @param replyFile the file to which this rank writes the job's reply, or null if it writes none */
    record Task(boolean check, @Nullable String replyFile) {}

    private final CollectiveTemplate world;

    TuneRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        if (world.size() == 1) {
            throw CommandException.failure("a world of one has nothing to measure. Set COLLECTIVES_CLUSTER_SIZE");
        }
        String reply = new TuneJob().run(world, task.check).orThrow();
        try {
            if (task.replyFile != null) {
                Files.writeString(Path.of(task.replyFile), reply);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

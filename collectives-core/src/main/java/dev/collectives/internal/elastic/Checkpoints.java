package dev.collectives.internal.elastic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.collectives.CollectiveException;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.CountExchange;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.group.Group;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The ranks' part in the checkpoints of one run. Rank 0 saves. All ranks look for a checkpoint to resume from, so that it
 * is found even if only one host has it.
 */
final class Checkpoints {
    private static final long NONE = -1;

    private final CheckpointFolder folder;
    private final CheckpointWriter writer;
    private final WorldSettings settings;

    /** The newest checkpoint, and the lowest rank that sees it. */
    record Newest(long commit, int rank) {}

    /** Every rank throws this at the same call, so the world is still whole. */
    static final class SaveException extends CollectiveException {
        private static final long serialVersionUID = 1;

        SaveException(String message) {
            super(message, List.of(0));
        }
    }

    Checkpoints(Path directory, String type, WorldSettings settings) {
        this.settings = settings;
        folder = new CheckpointFolder(directory, type, settings.limits().objectBytes());
        writer = new CheckpointWriter(folder::save, settings.elastic().saveInterval(), settings.ticker());
    }

    /** Every rank calls this. */
    Optional<Newest> find(Group world, long timeoutNanos) {
        long[] own = {world.callOrAbort(folder::open).orElse(NONE)};
        long[] all = new long[world.members().size()];
        world.allGather("the search for a checkpoint", TypedBuffer.of(own), TypedBuffer.of(all), timeoutNanos);
        long newest = Arrays.stream(all).max().orElseThrow();
        return newest == NONE
                ? Optional.empty()
                : Optional.of(
                        new Newest(newest, Arrays.stream(all).boxed().toList().indexOf(newest)));
    }

    byte[] load() {
        return folder.load();
    }

    /** Has a commit saved when its turn comes. */
    void offer(long commit, byte[] state) {
        writer.offer(commit, state);
    }

    /** Every rank calls this after a commit. Rank 0's interval decides whether they wait for the save. */
    void afterCommit(Group world) {
        confirm(world, "the save of a commit", settings.elastic().saveInterval().isZero());
    }

    /** Every rank calls this once its job has returned. */
    void afterJob(Group world) {
        confirm(world, "the save at the end of the job", true);
    }

    /** Saves what this rank has been offered, without the others, and returns whether that has worked. */
    boolean flush() {
        return writer.flush(settings.timeouts().call()).isEmpty();
    }

    private void confirm(Group world, String call, boolean flushes) {
        Duration timeout = settings.timeouts().call();
        String own = world.members().rank() == 0 && flushes
                ? writer.flush(timeout)
                        .map(reason ->
                                ("The checkpoint could not be saved in %s: %s. The ranks still hold the state. Make room"
                                                + " there, and call run again to go on.")
                                        .formatted(folder.path(), reason))
                        .orElse("")
                : "";
        // The others wait longer than rank 0, as they do for it at the end of a job, so that they learn its reason.
        long timeoutNanos =
                DefaultCollectiveTemplate.nanos(timeout.plus(settings.timeouts().join()));
        byte[] failure = new CountExchange(world, timeoutNanos).broadcast(call, own.getBytes(UTF_8), 0);
        if (failure.length > 0) {
            throw new SaveException(new String(failure, UTF_8));
        }
    }
}

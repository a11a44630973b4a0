package dev.collectives.internal.elastic;

import dev.collectives.ElasticState;
import dev.collectives.PeerFailedException;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.CountExchange;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.recovery.Epoch;
import dev.collectives.internal.recovery.Recovery;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds an elastic job's state. The state is kept encoded, so that the job cannot change it in place.
 *
 * <p>A commit broadcasts rank 0's state with the next version number, and ends with an allreduce. No rank returns from
 * it until all hold that version, so ranks are at most one version apart. After a recovery the ranks gather their
 * versions, and the lowest rank with the newest one broadcasts its state. The allreduce also tells all ranks whether
 * rank 0 sees a spare, so that they leave the job at the same commit.
 *
 * <p>If no rank holds a state, it comes from the newest checkpoint, whose number the versions continue.
 */
final class CommittedState<S> implements ElasticState<S> {
    private static final long NONE = -1;
    private static final byte[] NOTHING = {};

    private final StateCodec<S> codec;
    private final Supplier<S> initial;
    private final Recovery recovery;
    private final long timeoutNanos;
    private final @Nullable Checkpoints checkpoints;

    private long version = NONE;
    private byte[] encoded = NOTHING;
    private @Nullable S copy;
    private boolean growing;

    /**
     * Unwinds the job so that the world can grow. It is an {@link Error}, so that it passes a job that catches every
     * exception.
     */
    private static final class GrowSignal extends Error {
        private static final long serialVersionUID = 1;

        GrowSignal() {
            super("The world takes in a spare, and the job is entered again", null, false, false);
        }
    }

    /** Throws {@link IllegalStateException} if the type needs a codec and the world has none. */
    CommittedState(Class<S> type, Supplier<S> initial, Recovery recovery, long timeoutNanos) {
        WorldSettings settings = recovery.current().world().settings();
        codec = new StateCodec<>(type, settings.codec());
        Path directory = settings.elastic().directory();
        checkpoints = directory == null ? null : new Checkpoints(directory, codec.typeName(), settings);
        this.initial = initial;
        this.recovery = recovery;
        this.timeoutNanos = timeoutNanos;
    }

    /** Takes over what an unfinished run has committed, if its state has the same type. */
    void resume(CommittedState<?> earlier) {
        if (earlier.codec.type().equals(codec.type())) {
            version = earlier.version;
            encoded = earlier.encoded;
        }
    }

    /** Gives all ranks the newest committed state, or the initial one. It runs before each entry into the job. */
    void synchronize() {
        growing = false;
        copy = null;
        Group world = recovery.current().world();
        long[] versions = new long[world.members().size()];
        world.allGather(name("run"), TypedBuffer.of(new long[] {version}), TypedBuffer.of(versions), timeoutNanos);
        LongSummaryStatistics held = Arrays.stream(versions).summaryStatistics();
        if (held.getMax() == NONE) {
            begin(world);
            return;
        }
        if (held.getMin() < held.getMax()) {
            broadcastState(
                    held.getMax(),
                    "run",
                    Arrays.stream(versions).boxed().toList().indexOf(held.getMax()),
                    () -> encoded);
        }
        // The rank that was to save this state may be the one that was lost.
        offerToCheckpoints(world);
    }

    /** Returns once the last commit is saved. Every rank calls it when its job has returned. */
    void finish() {
        if (checkpoints == null || growing) {
            return;
        }
        try {
            checkpoints.afterJob(recovery.current().world());
        } catch (PeerFailedException e) {
            // The job can still end without that rank. Nobody knows whether rank 0 has saved, so every survivor does.
            offer(checkpoints);
            if (!checkpoints.flush()) {
                throw e;
            }
        }
    }

    /** Saves the last commit of a run that has thrown. If rank 0 is gone, the lowest rank that is left does that. */
    void salvage() {
        if (checkpoints != null) {
            Epoch epoch = recovery.current();
            int rank = epoch.world().members().rank();
            if (rank > 0 && epoch.gone().headMap(rank).size() == rank) {
                offer(checkpoints);
            }
            checkpoints.flush();
        }
    }

    /** Returns whether the ranks have agreed to leave the job in order to take in a spare. */
    boolean isGrowing() {
        return growing;
    }

    @Override
    @SuppressWarnings("NullAway") // A null comes back only to a user who committed one.
    public S get() {
        if (copy == null) {
            Group world = recovery.current().world();
            copy = world.callOrAbort(() -> codec.decode(encoded));
        }
        return copy;
    }

    @Override
    public void commit(S next) {
        broadcastState(version + 1, "commit", 0, () -> encode(next));
        Group world = recovery.current().world();
        offerToCheckpoints(world);
        boolean seesSpare = world.members().rank() == 0 && recovery.canGrow();
        boolean grows = world.allReduce(seesSpare ? 1 : 0, ReduceOp.MAX, timeoutNanos) == 1;
        if (checkpoints != null) {
            checkpoints.afterCommit(world);
        }
        growing = grows;
        if (growing) {
            throw new GrowSignal();
        }
    }

    private void begin(Group world) {
        Checkpoints.Newest newest = checkpoints == null
                ? null
                : checkpoints.find(world, timeoutNanos).orElse(null);
        if (checkpoints == null || newest == null) {
            broadcastState(0, "run", 0, () -> encode(initial.get()));
        } else {
            broadcastState(newest.commit(), "run", newest.rank(), checkpoints::load);
        }
    }

    private void offerToCheckpoints(Group world) {
        if (checkpoints != null && world.members().rank() == 0) {
            offer(checkpoints);
        }
    }

    /** The initial state is no commit, and must not keep a later run from making its own. */
    private void offer(Checkpoints target) {
        if (version > 0) {
            target.offer(version, encoded);
        }
    }

    private void broadcastState(long nextVersion, String call, int root, Supplier<byte[]> source) {
        Group world = recovery.current().world();
        byte[] sent = world.members().rank() == root ? world.callOrAbort(source) : NOTHING;
        encoded = new CountExchange(world, timeoutNanos).broadcast(name(call), sent, root);
        version = nextVersion;
        copy = null;
    }

    private byte[] encode(S state) {
        WorldSettings settings = recovery.current().world().settings();
        return settings.limits().requireFit(codec.encode(state));
    }

    private String name(String call) {
        return "ElasticRunner." + call + "<" + codec.typeName() + ">";
    }
}

package dev.collectives.internal.group;

import dev.collectives.DataType;
import dev.collectives.ElasticState;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An elastic job's state, kept encoded so that the job cannot change it in place.
 *
 * <p>No rank leaves a commit until all hold its state, so ranks are at most one commit apart. After a recovery all take the
 * latest that anyone holds.
 */
final class CommittedState<S> implements ElasticState<S> {
    private static final long NONE = -1;
    private static final byte[] NOTHING = {};

    private final Class<S> type;
    private final Supplier<S> initial;
    private final Recovery recovery;
    private final long timeoutNanos;

    private long version = NONE;
    private byte[] encoded = NOTHING;
    private @Nullable S copy;
    private boolean growing;

    /** Unwinds the job. It is an error so that a job that catches every exception lets it pass. */
    private static final class Growth extends Error {
        private static final long serialVersionUID = 1;

        Growth() {
            super("The world takes in a spare, and the job is entered again", null, false, false);
        }
    }

    CommittedState(Class<S> type, Supplier<S> initial, Recovery recovery, long timeoutNanos) {
        this.type = type;
        this.initial = initial;
        this.recovery = recovery;
        this.timeoutNanos = timeoutNanos;
    }

    /** Takes over what an unfinished run of the same type had committed. */
    void resume(CommittedState<?> earlier) {
        if (earlier.type.equals(type)) {
            version = earlier.version;
            encoded = earlier.encoded;
        }
    }

    /** Brings all ranks to one state, before the job is entered. */
    void synchronize() {
        growing = false;
        copy = null;
        Group world = recovery.current().world();
        long[] versions = new long[world.members().size()];
        world.allGather(name("run"), TypedBuffer.of(new long[] {version}), TypedBuffer.of(versions), timeoutNanos);
        LongSummaryStatistics held = Arrays.stream(versions).summaryStatistics();
        if (held.getMax() == NONE) {
            adopt(0, "run", 0, () -> encode(initial.get()));
        } else if (held.getMin() < held.getMax()) {
            adopt(held.getMax(), "run", Arrays.stream(versions).boxed().toList().indexOf(held.getMax()), () -> encoded);
        }
    }

    /** Whether the ranks have agreed to leave the job, in order to take in a spare. */
    boolean isGrowing() {
        return growing;
    }

    @Override
    @SuppressWarnings("NullAway") // A null comes back only to a user who committed one.
    public S get() {
        if (copy == null) {
            Group world = recovery.current().world();
            copy = world.orAbort(
                    () -> StateCodec.decode(encoded, type, world.settings().codec()));
        }
        return copy;
    }

    @Override
    public void commit(S next) {
        adopt(version + 1, "commit", 0, () -> encode(next));
        Group world = recovery.current().world();
        boolean seesSpare = world.members().rank() == 0 && recovery.canGrow();
        growing = world.allReduce(seesSpare ? 1 : 0, DataType.INT64, ReduceOp.MAX, timeoutNanos) == 1;
        if (growing) {
            throw new Growth();
        }
    }

    private void adopt(long nextVersion, String call, int root, Supplier<byte[]> source) {
        Group world = recovery.current().world();
        byte[] sent = world.members().rank() == root ? world.orAbort(source) : NOTHING;
        encoded = new SelfSizing(world, timeoutNanos).broadcast(name(call), sent, root);
        version = nextVersion;
        copy = null;
    }

    private byte[] encode(S state) {
        WorldSettings settings = recovery.current().world().settings();
        return settings.limits().requireFit(StateCodec.encode(state, type, settings.codec()));
    }

    private String name(String call) {
        return "ElasticRunner." + call + "<" + type.getTypeName() + ">";
    }
}

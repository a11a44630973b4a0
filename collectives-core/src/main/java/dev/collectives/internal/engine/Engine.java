package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.engine.fault.DecisionLog;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.AvailableMemory;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Network;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns one rank's groups, its transport and its scratch memory, and the one lock that guards them. The
 * {@link ProgressLoop} does their work.
 *
 * <p>Any thread may call this class. It must hold the lock, through {@link #locked} or {@link #lock}, to use a
 * {@link GroupState}, the {@link #transport()} or the {@link #scratch()}.
 */
@SuppressWarnings("GuardedBy") // The checker cannot follow the lock into the lambda of locked.
public final class Engine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

    private final Ticker ticker;
    private final long callTimeoutNanos;
    private final @Nullable Duration spin;
    private final boolean isNative;
    private final Transport transport;
    private final ProgressLoop loop;
    private final DecisionLog decisions = new DecisionLog();
    private final ScratchPool scratch = new ScratchPool();
    private final Counters counters = new Counters();

    @GuardedBy("loop.lock")
    private final Set<GroupState> groups = new LinkedHashSet<>();

    @GuardedBy("loop.lock")
    private boolean closed;

    @GuardedBy("loop.lock")
    private boolean groupsAreClosed;

    private volatile Consumer<GroupState> failureListener = _ -> {};

    /** Takes ownership of the network's link. A world of one has no network. */
    public Engine(
            @Nullable Network network,
            MemberRecord self,
            TransportSettings settings,
            Transport.WorldListener listener) {
        ticker = settings.ticker();
        spin = settings.timeouts().spin();
        isNative = settings.isNative();
        callTimeoutNanos = TimeUnit.NANOSECONDS.convert(settings.timeouts().call());
        EngineLock lock = new EngineLock(ticker.scheduler());
        transport = new Transport(network, self, settings, lock, listener);
        transport.addHandler(decisions);
        loop = new ProgressLoop(lock, transport, network == null ? null : network.link(), counters, ticker);
    }

    /** Starts to handle control messages. {@code onFailure} is called under the lock for each group that fails. */
    public void start(Consumer<GroupState> onFailure) {
        failureListener = onFailure;
        loop.startProgressThread();
    }

    /**
     * Takes the lock. Throws if this thread already holds it, as it does inside an operator or a planner. If the lock
     * stays taken for the world's timeout, this throws and all groups fail.
     */
    public void lock() {
        lock(null, callTimeoutNanos);
    }

    /** A call that has not started cannot be skipped, because the other ranks would match the next one in its place. */
    void lock(@Nullable GroupState group, long timeoutNanos) {
        if (loop.lock.tryLockUncontended()) {
            return;
        }
        requireOutsideUserCode();
        long waitNanos = Math.max(timeoutNanos, Timeouts.MIN_LOCK_WAIT.toNanos());
        for (long left = waitNanos; left > 0; left -= Timeouts.INSPECTION.toNanos()) {
            if (loop.lock.isAbandoned()) {
                throw new IllegalStateException("The world is closed");
            }
            if (loop.lock.tryLock(Math.min(left, Timeouts.INSPECTION.toNanos()), TimeUnit.NANOSECONDS)) {
                return;
            }
        }
        String what = "has been held up in an operator or a planner for " + DurationText.of(waitNanos);
        loop.defer(() -> (group == null ? groups() : List.of(group)).forEach(late -> late.timedOut(what)));
        throw new CollectiveTimeoutException(
                "Another thread of this rank " + what,
                group == null ? List.of() : List.of(group.members().rank()));
    }

    private void requireOutsideUserCode() {
        if (loop.lock.isHeldByCurrentThread()) {
            throw new IllegalStateException("An operator or a planner may not call the library");
        }
    }

    /** Takes the lock if it is free, and no other thread wants it. */
    public boolean tryLock() {
        return loop.lock.tryLockUncontended();
    }

    public void unlock() {
        loop.lock.unlock();
    }

    /** Runs an action under the lock. The hot path uses {@link #lock} instead, because a lambda would allocate. */
    public <T> T locked(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    public void runLocked(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    /** Runs an action under the lock. If the user's code keeps the lock, the action runs before the next call starts. */
    public void runOrDefer(Runnable action) {
        requireOutsideUserCode();
        if (!loop.lock.tryLock(Timeouts.MIN_LOCK_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
            loop.defer(action);
            return;
        }
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    /** Unlike {@link #locked}, this allows a caller that already holds the lock. */
    private <T> T reentrantly(Supplier<T> action) {
        return loop.lock.isHeldByCurrentThread() ? action.get() : locked(action);
    }

    /**
     * Runs a read-only action under the lock. Returns empty if the engine is closed, or if the lock stays taken for
     * {@link Timeouts#INSPECTION}.
     */
    public <T> Optional<T> tryInspect(Supplier<T> inspection) {
        if (!loop.lock.tryLock(Timeouts.INSPECTION.toNanos(), TimeUnit.NANOSECONDS)) {
            return Optional.empty();
        }
        try {
            return closed ? Optional.empty() : Optional.of(inspection.get());
        } finally {
            loop.lock.unlock();
        }
    }

    /** Makes one round of progress, unless a thread holds the lock or waits for it. */
    public void tryProgress() {
        loop.tryProgress();
    }

    public boolean isClosing() {
        return loop.isClosing();
    }

    public Ticker ticker() {
        return ticker;
    }

    public Transport transport() {
        return transport;
    }

    DecisionLog decisions() {
        return decisions;
    }

    public Completions completions() {
        return loop.completions;
    }

    public Counters counters() {
        return counters;
    }

    public ScratchPool scratch() {
        return scratch;
    }

    /** Allocates a buffer. Only reserving it needs the lock, since zeroing can take seconds. */
    public SharedBuffer allocate(DataType type, long bytes) {
        AvailableMemory.require(bytes, isNative);
        return locked(() -> {
                    requireOpen();
                    return transport.reserve(bytes);
                })
                .toBuffer(type);
    }

    public GroupState newGroup(GroupChannels channels, GroupMembers members) {
        return reentrantly(() -> {
            requireOpen();
            GroupState group = new GroupState(this, loop, channels, members);
            groups.add(group);
            GroupChannels.Listener listener = group.listener();
            channels.listen(listener);
            IntStream.range(0, members.size())
                    .map(members::peerId)
                    .filter(transport::isGone)
                    .forEach(id -> listener.gone(transport.peer(id)));
            return group;
        });
    }

    /** Sets the members of the world, at the start of an epoch. The caller holds the lock. */
    public void enterWorld(GroupMembers world) {
        requireOpen();
        transport.setWorld(IntStream.range(0, world.size()).map(world::peerId).toArray());
        List<Placement> placements =
                world.processes().stream().map(MemberRecord::placement).toList();
        Placement own = placements.get(world.rank());
        int cores = Runtime.getRuntime().availableProcessors();
        loop.setBackoff(new Backoff(own.isOversubscribed(placements, cores), own.isUnderQuota(cores), spin));
    }

    /** Returns a copy, so that the caller can close groups while it iterates. */
    public List<GroupState> groups() {
        return reentrantly(() -> List.copyOf(groups));
    }

    /** Closes every other group now, and fails whatever is pending there. The caller holds the lock. */
    public void leaveAllExcept(GroupState kept) {
        groups().stream().filter(group -> !group.equals(kept)).forEach(GroupState::leave);
    }

    @GuardedBy("loop.lock")
    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The world is closed");
        }
    }

    @GuardedBy("loop.lock")
    void onGroupFailed(GroupState group, GroupFailure failure) {
        counters.addFailure(failure.kind());
        failureListener.accept(group);
    }

    @GuardedBy("loop.lock")
    void remove(GroupState group) {
        groups.remove(group);
    }

    /**
     * Gives pending calls a moment to finish, fails the rest, says goodbye to the peers, and closes the links. If the
     * user's code keeps the lock, all that happens once it has returned, since it may be reading the links' memory.
     */
    @Override
    public void close() {
        requireOutsideUserCode();
        loop.beginClosing();
        if (loop.lock.isAbandoned()) {
            return;
        }
        if (loop.lock.tryLock(Timeouts.CLOSE_LOCK_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
            closeAndUnlock();
        } else {
            abandon();
        }
    }

    /** Does what {@link #close} does if the user's code keeps the lock, and otherwise nothing. */
    public void closeIfHeldUp() {
        if (loop.lock.tryLock(Timeouts.CLOSE_LOCK_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
            unlock();
        } else if (!loop.lock.isAbandoned()) {
            loop.beginClosing();
            abandon();
        }
    }

    private void abandon() {
        loop.lock.abandon();
        // The others will take this rank for dead, so it must not vote again.
        loop.defer(() -> groups().forEach(GroupState::leave));
        LOG.warn("An operator or a planner has not returned. The world's memory is released when it does");
        ticker.scheduler().execute(() -> {
            loop.lock.lock();
            closeAndUnlock();
        });
    }

    /** Each step goes on where a full heap has stopped it, here or in a later call. */
    private void closeAndUnlock() {
        try {
            closed = true;
            for (long start = ticker.scheduler().nanos(); ; ) {
                try {
                    release();
                    return;
                } catch (OutOfMemoryError e) {
                    if (ticker.scheduler().nanos() - start > Timeouts.CLOSE_MEMORY_WAIT.toNanos()) {
                        throw e;
                    }
                    ticker.scheduler().park(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
                }
            }
        } finally {
            loop.lock.unlock();
        }
    }

    private void release() {
        if (!groupsAreClosed) {
            try {
                loop.awaitProgressThread();
                closeGroups();
            } catch (RuntimeException e) {
                ticker.scheduler().report(e);
            }
            groupsAreClosed = true;
        }
        transport.close();
        scratch.close();
    }

    private void closeGroups() {
        groups().forEach(GroupState::close);
        loop.progressUntil(groups::isEmpty, Timeouts.CLOSE_GRACE);
        groups().forEach(GroupState::leave);
        // A failed group disconnects any peer that keeps its buffers too long.
        loop.progressUntil(groups::isEmpty, Timeouts.BUFFER_RELEASE.plus(Timeouts.CLOSE_GRACE));
        groups().forEach(GroupState::abandonWork);
    }
}

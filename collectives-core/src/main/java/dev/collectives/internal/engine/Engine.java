package dev.collectives.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.engine.fault.DecisionLog;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.memory.ScratchPool;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.internal.wire.MemberRecord;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Owns one rank's groups, its transport and its scratch memory, and the one lock that guards them. The
 * {@link ProgressLoop} does their work.
 *
 * <p>Any thread may call this class. It must hold the lock, through {@link #locked} or {@link #lock}, to use a
 * {@link GroupState}, the {@link #transport()} or the {@link #scratch()}.
 */
public final class Engine implements AutoCloseable {
    private final Ticker ticker;
    private final Transport transport;
    private final ProgressLoop loop;
    private final DecisionLog decisions = new DecisionLog();
    private final ScratchPool scratch = new ScratchPool();
    private final Counters counters = new Counters();

    @GuardedBy("loop.lock")
    private final Set<GroupState> groups = new LinkedHashSet<>();

    private volatile Consumer<GroupState> failureListener = _ -> {};

    /** Takes ownership of the link, which is null in a world of one. */
    public Engine(
            @Nullable ControlLink link,
            MemberRecord self,
            TransportSettings settings,
            Transport.WorldListener listener) {
        ticker = settings.ticker();
        TicketLock lock = new TicketLock(ticker);
        transport = new Transport(link, self, settings, lock, listener);
        transport.addHandler(decisions);
        loop = new ProgressLoop(lock, transport, link, counters, ticker);
    }

    /** Starts to handle control messages. {@code onFailure} is called under the lock for each group that fails. */
    public void start(Consumer<GroupState> onFailure) {
        failureListener = onFailure;
        loop.startProgressThread();
    }

    /** Takes the lock. Throws if this thread already holds it, as it does inside an operator or a planner. */
    public void lock() {
        loop.enter();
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

    /** Unlike {@link #runLocked}, this allows a caller that already holds the lock. */
    private void runReentrantly(Runnable action) {
        loop.lock.lock();
        try {
            action.run();
        } finally {
            loop.lock.unlock();
        }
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
            return loop.isClosed() ? Optional.empty() : Optional.of(inspection.get());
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

    public Counters counters() {
        return counters;
    }

    public ScratchPool scratch() {
        return scratch;
    }

    public SharedBuffer allocate(DataType type, long bytes) {
        loop.lock.lock();
        try {
            requireOpen();
            return transport.allocate(type, bytes);
        } finally {
            loop.lock.unlock();
        }
    }

    public GroupState newGroup(GroupChannels channels, GroupMembers members) {
        loop.lock.lock();
        try {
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
        } finally {
            loop.lock.unlock();
        }
    }

    /** Sets the members of the world, at the start of an epoch. */
    public void enterWorld(GroupMembers world) {
        loop.lock.lock();
        try {
            requireOpen();
            transport.setWorld(
                    IntStream.range(0, world.size()).map(world::peerId).toArray());
            List<Placement> placements =
                    world.processes().stream().map(MemberRecord::placement).toList();
            loop.setOversubscribed(placements
                    .get(world.rank())
                    .isOversubscribed(placements, Runtime.getRuntime().availableProcessors()));
        } finally {
            loop.lock.unlock();
        }
    }

    /** Returns a copy, so that the caller can close groups while it iterates. */
    public List<GroupState> groups() {
        loop.lock.lock();
        try {
            return List.copyOf(groups);
        } finally {
            loop.lock.unlock();
        }
    }

    /** Closes every other group now, and fails whatever is pending there. */
    public void leaveAllExcept(GroupState kept) {
        runReentrantly(
                () -> groups().stream().filter(group -> !group.equals(kept)).forEach(GroupState::leave));
    }

    @GuardedBy("loop.lock")
    private void requireOpen() {
        if (loop.isClosed()) {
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

    /** Gives pending calls a moment to finish, fails the rest, says goodbye to the peers, and closes the links. */
    @Override
    public void close() {
        loop.stopProgressThread();
        loop.enter();
        try {
            if (loop.isClosed()) {
                return;
            }
            loop.markClosed();
            groups().forEach(GroupState::close);
            loop.progressUntil(() -> groups().isEmpty(), Timeouts.CLOSE_GRACE.toNanos());
            groups().forEach(GroupState::leave);
            for (GroupState group : groups) {
                loop.activate(group);
            }
            // A failed group disconnects any peer that keeps its buffers too long, so this wait ends.
            loop.progressUntil(() -> groups().isEmpty(), Long.MAX_VALUE);
            transport.close();
            scratch.close();
        } finally {
            loop.lock.unlock();
        }
    }
}

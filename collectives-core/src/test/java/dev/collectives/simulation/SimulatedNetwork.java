package dev.collectives.simulation;

import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiPredicate;

/** Carries packets between processes, with random delays. A blocked route holds them back, as TCP does. */
final class SimulatedNetwork {
    private static final long MIN_DELAY_NANOS = 5_000;
    private static final long MAX_SPIKE_NANOS = 100_000_000;

    final EventLoop loop;
    final Trace trace;

    /** Transfers copy to and from native addresses. One thread runs them all, so they can share this memory. */
    final MemorySegment staging = Arena.ofAuto().allocate(SimulatedChannel.MAX_FRAGMENT_BYTES, Long.BYTES);

    private final long maxDelayNanos;
    private final Map<UUID, SimulatedLink> links = new LinkedHashMap<>();
    private final List<Pipe> pipes = new ArrayList<>();
    private final List<BiPredicate<SimulatedProcess, SimulatedProcess>> blocks = new ArrayList<>();
    private Observer observer = (_, _, _) -> {};

    /** Sees each control message when it is sent. */
    interface Observer {
        void sent(SimulatedProcess from, SimulatedProcess to, ControlMessage message);
    }

    private record Packet(long due, Runnable arrival) {}

    /** Delivers its packets in order. Those of different pipes overtake each other. */
    final class Pipe {
        private final SimulatedProcess from;
        private final SimulatedProcess to;
        private final Deque<Packet> inFlight = new ArrayDeque<>();

        Pipe(SimulatedProcess from, SimulatedProcess to) {
            this.from = from;
            this.to = to;
            pipes.add(this);
        }

        void send(Runnable arrival) {
            long delay = delay();
            inFlight.add(new Packet(loop.now() + delay, arrival));
            loop.after(delay, this::deliver);
        }

        /** Loses the packets from a random one on. */
        private void truncate() {
            for (int lost = loop.random.nextInt(inFlight.size() + 1); lost > 0; lost--) {
                inFlight.removeLast();
            }
        }

        private void deliver() {
            while (!inFlight.isEmpty() && inFlight.element().due <= loop.now() && !isBlocked(from, to)) {
                inFlight.remove().arrival.run();
            }
        }
    }

    SimulatedNetwork(EventLoop loop, Trace trace) {
        this.loop = loop;
        this.trace = trace;
        maxDelayNanos = loop.nanosBetween(2 * MIN_DELAY_NANOS, 5_000_000);
    }

    long delay() {
        return loop.nanosBetween(MIN_DELAY_NANOS, loop.oneIn(200) ? MAX_SPIKE_NANOS : maxDelayNanos);
    }

    void add(MemberRecord member, SimulatedLink link) {
        links.put(member.incarnationId(), link);
    }

    SimulatedLink linkOf(MemberRecord member) {
        return links.get(member.incarnationId());
    }

    void observe(Observer next) {
        observer = next;
    }

    void onControlMessage(SimulatedProcess from, SimulatedProcess to, byte[] sealed) {
        ControlMessage message =
                ControlFrame.decode(Secret.NONE.open(sealed).content()).message();
        trace.add(Trace.Event.MESSAGE, from, () -> "to " + to + ": " + message);
        observer.sent(from, to, message);
    }

    boolean isBlocked(SimulatedProcess from, SimulatedProcess to) {
        return blocks.stream().anyMatch(block -> block.test(from, to));
    }

    /** Blocks the routes that match, and returns the action that opens them again. */
    Runnable block(BiPredicate<SimulatedProcess, SimulatedProcess> routes) {
        blocks.add(routes);
        return () -> {
            blocks.remove(routes);
            List.copyOf(pipes).forEach(Pipe::deliver);
        };
    }

    /** Loses some of what is in flight from one process to another. Nothing may follow in these pipes. */
    void truncate(SimulatedProcess from, SimulatedProcess to) {
        pipes.stream()
                .filter(pipe -> pipe.from.equals(from) && pipe.to.equals(to))
                .forEach(Pipe::truncate);
    }
}

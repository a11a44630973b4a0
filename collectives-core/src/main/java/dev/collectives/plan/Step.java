package dev.collectives.plan;

import java.util.List;

/** One action of a rank in a plan. */
public sealed interface Step {

    /** Sends blocks as they were when the phase began. */
    record Send(int peer, Blocks source) implements Step {}

    /**
     * Sends the same blocks to several peers. In shared memory they are written once, and the fastest peer may have to wait
     * for the slowest. So each peer needs a {@link Receive}, whose target no other step of its phase uses.
     */
    record Multicast(List<Integer> peers, Blocks source) implements Step {
        public Multicast {
            peers = List.copyOf(peers);
        }
    }

    /**
     * Sends blocks to a peer's {@link ReduceAndReply}, and receives its result in {@code target} by the end of the phase. It
     * must be the phase's only send to that peer, and no other step of the phase may use the target.
     */
    record SendForReply(int peer, Blocks source, Blocks target) implements Step {}

    record Receive(int peer, Blocks target) implements Step {}

    /** Combines blocks with {@code local} as they arrive, without storing them first. */
    record ReceiveReduce(int peer, boolean peerIsLeft, Blocks local, Blocks result) implements Step {}

    /**
     * Does what a {@link ReceiveReduce} does, and returns the result to the peer's {@link SendForReply}. In shared memory
     * the result replaces the peer's blocks where they lie. No other step of the phase may use the result.
     */
    record ReduceAndReply(int peer, boolean peerIsLeft, Blocks local, Blocks result) implements Step {}

    record Copy(Blocks source, Blocks target) implements Step {}

    record Reduce(Blocks left, Blocks right, Blocks result) implements Step {}
}

package dev.collectives.plan;

/** One action of a rank in a plan. */
public sealed interface Step {

    /** Sends blocks as they were when the phase began. */
    record Send(int peer, Blocks source) implements Step {}

    record Receive(int peer, Blocks target) implements Step {}

    /** Combines blocks with {@code local} as they arrive, without storing them first. */
    record ReceiveReduce(int peer, boolean peerIsLeft, Blocks local, Blocks result) implements Step {}

    record Copy(Blocks source, Blocks target) implements Step {}

    record Reduce(Blocks left, Blocks right, Blocks result) implements Step {}
}

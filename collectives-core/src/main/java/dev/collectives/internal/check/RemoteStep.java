package dev.collectives.internal.check;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Step;
import java.util.List;

/** A message that a step sends to or receives from another rank, apart from any reply. */
record RemoteStep(boolean sends, int peer, Blocks blocks) {

    /** Returns a step's messages, of which a local step has none. */
    static List<RemoteStep> of(Step step) {
        return switch (step) {
            case Step.Send send -> List.of(new RemoteStep(true, send.peer(), send.source()));
            case Step.SendForReply send -> List.of(new RemoteStep(true, send.peer(), send.source()));
            case Step.Multicast send ->
                send.peers().stream()
                        .map(peer -> new RemoteStep(true, peer, send.source()))
                        .toList();
            case Step.Receive receive -> List.of(new RemoteStep(false, receive.peer(), receive.target()));
            case Step.ReceiveReduce receive -> List.of(new RemoteStep(false, receive.peer(), receive.result()));
            case Step.ReduceAndReply receive -> List.of(new RemoteStep(false, receive.peer(), receive.result()));
            case Step.Copy _, Step.Reduce _ -> List.of();
        };
    }
}

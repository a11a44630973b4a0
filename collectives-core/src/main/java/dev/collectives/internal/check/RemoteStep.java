package dev.collectives.internal.check;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Step;
import org.jspecify.annotations.Nullable;

/** The part of a step that sends to or receives from another rank. */
record RemoteStep(boolean sends, int peer, Blocks blocks) {

    /** Returns the remote part of a step, or null if the step is local. */
    static @Nullable RemoteStep of(Step step) {
        return switch (step) {
            case Step.Send send -> new RemoteStep(true, send.peer(), send.source());
            case Step.Receive receive -> new RemoteStep(false, receive.peer(), receive.target());
            case Step.ReceiveReduce receive -> new RemoteStep(false, receive.peer(), receive.result());
            case Step.Copy _, Step.Reduce _ -> null;
        };
    }
}

package dev.collectives.internal.time;

import java.time.Duration;

/**
 * All timeouts of a world. The user sets the three components. The constants belong to the protocols, and are the same
 * in every world.
 *
 * @param call the deadline of a call
 * @param join how long to wait for all ranks to come, or for replacements
 * @param failure how long a rank may be silent before it counts as lost
 */
public record Timeouts(Duration call, Duration join, Duration failure) {
    // Joining.

    // Transport.

    // Engine.

    // Recovery and jobs.

    public Timeouts withCall(Duration timeout) {
        return new Timeouts(timeout, join, failure);
    }

    public Timeouts withJoin(Duration timeout) {
        return new Timeouts(call, timeout, failure);
    }

    public Timeouts withFailure(Duration timeout) {
        return new Timeouts(call, join, timeout);
    }
}

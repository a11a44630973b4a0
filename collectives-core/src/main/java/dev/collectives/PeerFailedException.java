package dev.collectives;

import java.util.List;

/** A rank died, became unreachable, or left while it was still needed. */
public final class PeerFailedException extends CollectiveException {
    private static final long serialVersionUID = 1;

    public PeerFailedException(String message, List<Integer> ranks) {
        super(message, ranks);
    }
}

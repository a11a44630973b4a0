package dev.collectives;

import java.util.List;

/** A call, or the forming of the world, missed its deadline. {@link #ranks()} are those that did not come. */
public final class CollectiveTimeoutException extends CollectiveException {
    private static final long serialVersionUID = 1;

    public CollectiveTimeoutException(String message, List<Integer> ranks) {
        super(message, ranks);
    }
}

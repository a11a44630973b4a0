package dev.collectives;

import java.util.List;

/** Ranks made different calls where they had to make the same one. The message shows them side by side. */
public final class CollectiveMismatchException extends CollectiveException {
    private static final long serialVersionUID = 1;

    public CollectiveMismatchException(String message, List<Integer> ranks) {
        super(message, ranks);
    }
}

package dev.collectives;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A group is broken, or could not be formed. Every later call on that group throws the same exception. */
public class CollectiveException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int[] ranks;

    public CollectiveException(String message, List<Integer> ranks) {
        this(message, ranks, null);
    }

    public CollectiveException(String message, List<Integer> ranks, @Nullable Throwable cause) {
        super(message, cause);
        this.ranks = ranks.stream().mapToInt(Integer::intValue).toArray();
    }

    /** Returns the ranks at fault, in the group's numbering. */
    public List<Integer> ranks() {
        return Arrays.stream(ranks).boxed().toList();
    }
}

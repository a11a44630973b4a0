package dev.collectives.internal.json;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Finds a copy for each entry of a set or map, in whatever order the copies are. */
final class Pairing<E> {
    private final BiFunction<E, E, @Nullable Difference> compare;
    private final ToLongFunction<E> digest;

    Pairing(BiFunction<E, E, @Nullable Difference> compare, ToLongFunction<E> digest) {
        this.compare = compare;
        this.digest = digest;
    }

    /** Takes equally long lists. Returns how an entry that has no copy differs from the likeliest one. */
    @Nullable
    Difference compare(List<E> sent, List<E> copies) {
        // Most copies keep the order, and then need no table.
        int start = 0;
        while (start < sent.size() && areAlike(sent.get(start), copies.get(start))) {
            start++;
        }
        Map<Long, Deque<E>> byDigest = new HashMap<>();
        for (E copy : copies.subList(start, copies.size())) {
            byDigest.computeIfAbsent(digest.applyAsLong(copy), _ -> new ArrayDeque<>(1))
                    .add(copy);
        }
        List<E> unpaired = new ArrayList<>();
        for (E entry : sent.subList(start, sent.size())) {
            // Only the first is tried, so that many entries with one digest and no copy cost no more than one search.
            Deque<E> alike = byDigest.get(digest.applyAsLong(entry));
            if (alike != null && !alike.isEmpty() && compare.apply(entry, alike.getFirst()) == null) {
                alike.removeFirst();
            } else {
                unpaired.add(entry);
            }
        }
        Deque<E> rest = new ArrayDeque<>();
        byDigest.values().forEach(rest::addAll);
        for (E entry : unpaired) {
            Difference difference = removeCopy(entry, rest);
            if (difference != null) {
                return difference;
            }
        }
        return null;
    }

    /** The digests come first, because comparing the wrong two vertices of a graph could visit every pair. */
    private boolean areAlike(E entry, E copy) {
        return digest.applyAsLong(entry) == digest.applyAsLong(copy) && compare.apply(entry, copy) == null;
    }

    private @Nullable Difference removeCopy(E entry, Collection<E> candidates) {
        Difference closest = null;
        for (Iterator<E> each = candidates.iterator(); each.hasNext(); ) {
            Difference difference = compare.apply(entry, each.next());
            if (difference == null) {
                each.remove();
                return null;
            }
            if (closest == null || difference.matched() > closest.matched()) {
                closest = difference;
            }
        }
        return closest;
    }
}

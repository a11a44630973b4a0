package dev.collectives.app.cli;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Guesses what a mistyped word was meant to be. */
final class SpellingSuggester {
    private static final int MAX_EDIT_DISTANCE = 2;

    private SpellingSuggester() {}

    static Optional<String> suggest(String typed, Collection<String> known) {
        return known.stream()
                .filter(word -> editDistance(typed, word) <= MAX_EDIT_DISTANCE)
                .min(Comparator.comparingInt(word -> editDistance(typed, word)))
                .map("Did you mean %s?"::formatted);
    }

    /** Returns the Levenshtein distance. */
    private static int editDistance(String from, String to) {
        int[] above = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                int replaced = above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                row[j + 1] = Math.min(replaced, Math.min(row[j], above[j + 1]) + 1);
            }
            above = row;
        }
        return above[to.length()];
    }
}

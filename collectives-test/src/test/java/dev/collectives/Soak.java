package dev.collectives;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Sizes the long tests. {@code ./collectives test --soak} runs them in full, and CI runs a seeded sample. */
public final class Soak {
    private static final boolean ENABLED = Boolean.getBoolean("tests.soak");
    private static final long SEED = Long.getLong("tests.seed", 1);

    private Soak() {}

    public static int size(int usual, int soak) {
        return ENABLED ? soak : usual;
    }

    /** Returns all the cases in a soak, and otherwise {@code count} of them, chosen by the seed and the salt. */
    public static <T> List<T> sample(List<T> cases, int count, String salt) {
        if (ENABLED) {
            return cases;
        }
        List<T> shuffled = new ArrayList<>(cases);
        Collections.shuffle(shuffled, new Random(new SplittableRandom(SEED + salt.hashCode()).nextLong()));
        return shuffled.subList(0, count);
    }
}

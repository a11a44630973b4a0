package dev.collectives.process;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Chooses between all cases of a matrix, for {@code ./collectives test --soak}, and a seeded sample of them. */
final class Soak {
    static final boolean ENABLED = Boolean.getBoolean("tests.soak");
    static final long SEED = Long.getLong("tests.seed", 1);

    private Soak() {}

    /** Returns all cases in a soak run, and otherwise {@code count} that the seed picks. */
    static <T> List<T> sample(List<T> cases, int count) {
        if (ENABLED) {
            return cases;
        }
        List<T> shuffled = new ArrayList<>(cases);
        Collections.shuffle(shuffled, new SplittableRandom(SEED));
        return shuffled.subList(0, count);
    }
}

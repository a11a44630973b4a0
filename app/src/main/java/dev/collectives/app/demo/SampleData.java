package dev.collectives.app.demo;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The demo's own data: points scattered around a few centres, the same on every run. */
final class SampleData {
    private static final int ROWS = 10_000;
    private static final int COLUMNS = 8;
    private static final int BLOBS = 8;
    private static final double SPREAD = 2;

    private SampleData() {}

    static List<double[]> generate() {
        Random random = new Random(1);
        List<double[]> centres = Stream.generate(
                        () -> random.doubles(COLUMNS, -10, 10).toArray())
                .limit(BLOBS)
                .toList();
        return Stream.generate(() -> Arrays.stream(centres.get(random.nextInt(BLOBS)))
                        .map(centre -> centre + SPREAD * random.nextGaussian())
                        .toArray())
                .limit(ROWS)
                .toList();
    }
}

package dev.collectives.process;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A k-means on one thread, which gives the result that the distributed ones must reach. */
record SequentialKMeans(double inertia, int iterations, List<Integer> sizes) {
    static SequentialKMeans of(List<double[]> rows, int clusters) {
        List<double[]> centres = new ArrayList<>(rows.subList(0, clusters));
        List<Integer> before = List.of();
        for (int iteration = 1; ; iteration++) {
            List<Integer> labels =
                    rows.stream().map(row -> nearest(row, centres)).toList();
            List<Integer> sizes = new ArrayList<>();
            double inertia = 0;
            for (int cluster = 0; cluster < clusters; cluster++) {
                List<double[]> members = members(rows, labels, cluster);
                sizes.add(members.size());
                for (double[] member : members) {
                    inertia += squaredDistance(member, centres.get(cluster));
                }
                if (!members.isEmpty()) {
                    centres.set(cluster, mean(members));
                }
            }
            if (labels.equals(before)) {
                return new SequentialKMeans(inertia, iteration, sizes);
            }
            before = labels;
        }
    }

    private static int nearest(double[] row, List<double[]> centres) {
        Comparator<Integer> byDistance = Comparator.comparingDouble(index -> squaredDistance(row, centres.get(index)));
        return IntStream.range(0, centres.size())
                .boxed()
                .min(byDistance.thenComparing(index -> index))
                .orElseThrow();
    }

    private static List<double[]> members(List<double[]> rows, List<Integer> labels, int cluster) {
        return IntStream.range(0, rows.size())
                .filter(i -> labels.get(i) == cluster)
                .mapToObj(rows::get)
                .toList();
    }

    private static double[] mean(List<double[]> rows) {
        return IntStream.range(0, rows.getFirst().length)
                .mapToDouble(
                        column -> rows.stream().mapToDouble(row -> row[column]).sum() / rows.size())
                .toArray();
    }

    private static double squaredDistance(double[] a, double[] b) {
        return IntStream.range(0, a.length)
                .mapToDouble(i -> (a[i] - b[i]) * (a[i] - b[i]))
                .reduce(0, Double::sum);
    }
}

package dev.collectives.process.probe;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.internal.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Reduces a large array, and prints the links and how many bytes the kernel saw on loopback during a call. */
public final class TrafficProbe {
    public static final int BYTES = 8 << 20;

    private TrafficProbe() {}

    public static void main(String[] args) throws IOException {
        try (var context = Probe.start(args)) {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
            double[] values = new double[BYTES / Double.BYTES];
            long least = Long.MAX_VALUE; // The minimum of many calls counts, because other programs use loopback too.
            for (int call = 0; call < 20; call++) {
                Arrays.fill(values, world.rank() + 1);
                long before = loopbackBytes();
                world.barrier();
                world.allReduce(values, ReduceOp.SUM);
                world.barrier();
                least = Math.min(least, loopbackBytes() - before);
            }
            System.out.println(
                    "sums " + Arrays.stream(values).distinct().boxed().toList());
            System.out.println("links "
                    + context.getBean(World.class).status().orElseThrow().links());
            System.out.println("loopback " + least);
        }
    }

    private static long loopbackBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/net/dev")).stream()
                .map(line -> line.strip().split("[:\\s]+", -1))
                .filter(words -> words[0].equals("lo"))
                .mapToLong(words -> Long.parseLong(words[1]))
                .sum();
    }
}

package dev.collectives.app.example;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.NeighborGroup;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Lets heat spread over a plate whose top edge is hot. Each rank has a band of rows, with a halo row above and below. The
 * exchange of halos is prepared once, and runs while the inner rows are computed.
 */
final class HeatStencil {
    static final int SIDE = 64;
    static final double HOT = 100;

    private static final int STEPS = 500;

    private HeatStencil() {}

    /** Returns this rank's band. */
    static double[] simulate(CollectiveTemplate world, int steps) {
        int rows = SIDE * (world.rank() + 1) / world.size() - SIDE * world.rank() / world.size();
        double[] now = new double[(rows + 2) * SIDE];
        double[] next = now.clone();
        if (world.rank() == 0) {
            Arrays.fill(now, 0, SIDE, HOT);
        }
        TypedBuffer band = TypedBuffer.of(now);
        Layout edges = Layout.of(new long[] {SIDE, SIDE}, new long[] {0, (rows - 1L) * SIDE});
        TypedBuffer halos = band.strided(2, SIDE, (rows + 1L) * SIDE);
        try (NeighborGroup line = world.cartesian(new int[] {world.size()}, new boolean[] {false});
                PersistentCollective exchange = line.persistent()
                        .neighborAllToAllV(band.slice(SIDE, (long) rows * SIDE), edges, halos, Layout.of(SIDE, SIDE))) {
            for (int step = 0; step < steps; step++) {
                exchange.start();
                IntStream.range(2, rows).forEach(row -> relax(now, next, row));
                exchange.await();
                relax(now, next, 1);
                relax(now, next, rows);
                System.arraycopy(next, SIDE, now, SIDE, rows * SIDE);
            }
        }
        return Arrays.copyOfRange(now, SIDE, (rows + 1) * SIDE);
    }

    /** The first and the last column stay cold. */
    private static void relax(double[] now, double[] next, int row) {
        for (int cell = row * SIDE + 1; cell < (row + 1) * SIDE - 1; cell++) {
            next[cell] = (now[cell - SIDE] + now[cell + SIDE] + now[cell - 1] + now[cell + 1]) / 4;
        }
    }

    static String run(CollectiveTemplate world) {
        return String.format(
                Locale.ROOT,
                "The mean temperature is %.6f",
                world.allReduce(DoubleStream.of(simulate(world, STEPS)).sum(), ReduceOp.SUM) / (SIDE * SIDE));
    }
}

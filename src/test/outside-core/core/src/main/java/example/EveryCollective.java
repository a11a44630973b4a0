package example;

import static dev.collectives.ReduceOp.SUM;
import static dev.collectives.TypedBuffer.of;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.Layout;
import dev.collectives.PeerFailedException;
import dev.collectives.TypedBuffer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs every collective on three ranks, and prints the results. Rank 1 then waits to be killed, and the others shrink.
 * With the arguments RANK and FOLDER, the ranks meet through files in that folder.
 */
public final class EveryCollective {
    private EveryCollective() {}

    public static void main(String[] args) throws InterruptedException {
        try (CollectiveWorld world = join(args)) {
            CollectiveTemplate all = world.template();
            runEach(all);
            if (all.rank() == 1) {
                System.out.println("waiting as " + ProcessHandle.current().pid());
                Thread.sleep(Long.MAX_VALUE);
            }
            try {
                System.out.println("ready as " + ProcessHandle.current().pid());
                all.barrier();
            } catch (PeerFailedException e) {
                try (CollectiveGroup rest = all.shrink()) {
                    System.out.println("lost " + e.ranks() + ", left " + rest.allReduce(1, SUM));
                }
            }
        }
    }

    private static CollectiveWorld join(String[] args) {
        if (args.length == 0) {
            return CollectiveWorld.builder().join();
        }
        int rank = Integer.parseInt(args[0]);
        return CollectiveWorld.builder().join(rank, 3, mine -> exchange(Path.of(args[1]), rank, mine));
    }

    private static List<byte[]> exchange(Path folder, int rank, byte[] mine) throws IOException, InterruptedException {
        Files.move(Files.write(folder.resolve("draft" + rank), mine), folder.resolve("rank" + rank));
        List<byte[]> all = new ArrayList<>();
        for (int other = 0; other < 3; other++) {
            Path file = folder.resolve("rank" + other);
            while (!Files.exists(file)) {
                Thread.sleep(10);
            }
            all.add(Files.readAllBytes(file));
        }
        return all;
    }

    private static void runEach(CollectiveTemplate all) {
        int own = all.rank() + 1;
        TypedBuffer one = of(new int[] {own});
        TypedBuffer three = of(new int[] {own, 10 * own, 100 * own});
        Layout reversed = Layout.of(new long[] {1, 1, 1}, new long[] {2, 1, 0});
        all.barrier();
        int[] shared = {own};
        all.broadcast(shared, 1);
        System.out.println("broadcast " + Arrays.toString(shared));
        print("reduce", 1, out -> all.reduce(one, out, SUM, 2));
        print("allReduce", 1, out -> all.allReduce(one, out, SUM));
        print("reduceScatter", 1, out -> all.reduceScatter(three, out, SUM));
        print("scan", 1, out -> all.scan(one, out, SUM));
        print("exclusiveScan", 1, out -> all.exclusiveScan(one, out, SUM));
        print("gather", 3, out -> all.gather(one, out, 2));
        print("scatter", 1, out -> all.scatter(three, out, 0));
        print("allGather", 3, out -> all.allGather(one, out));
        print("allToAll", 3, out -> all.allToAll(three, out));
        print("gatherV", 3, out -> all.gatherV(one, out, reversed, 2));
        print("scatterV", 1, out -> all.scatterV(three, reversed, out, 1));
        print("allGatherV", 3, out -> all.allGatherV(one, out, reversed));
        print("allToAllV", 3, out -> all.allToAllV(three, reversed, out, reversed));
        print("reduceScatterV", 1, out -> all.reduceScatterV(three, Layout.of(1, 1, 1), out, SUM));
    }

    private static void print(String name, int count, Consumer<TypedBuffer> call) {
        int[] result = new int[count];
        call.accept(of(result));
        System.out.println(name + " " + Arrays.toString(result));
    }
}

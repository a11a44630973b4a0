package dev.collectives.app.bench;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.app.cli.CommandException;
import java.io.PrintWriter;
import java.util.List;

/** One rank of a bundle's benchmark, which needs only the core. Its arguments are those of {@link BundleRun}. */
public final class BundleRank {
    private BundleRank() {}

    public static void main(String[] args) throws InterruptedException {
        BundleOptions options = new BundleOptions(List.of(args));
        PrintWriter out = new PrintWriter(System.out, true, System.out.charset());
        try (CollectiveWorld joined = CollectiveWorld.builder().join()) {
            CollectiveTemplate world = joined.template();
            if (options.checksDevice()) {
                new DeviceCheckRank(world).run(DeviceCheckRank.TASK, out);
            } else if (options.timesCases()) {
                new BenchRank(world)
                        .run(
                                new BenchRank.Task(
                                        options.cases(),
                                        options.memory(),
                                        options.compares() ? OutputFormat.PLAIN : OutputFormat.TABLE,
                                        null),
                                out);
            } else if (options.isCold()) {
                new ColdRank(world).run(ColdRank.TASK, out);
            } else {
                new KindsRank(world).run(options.kinds(), out);
            }
        } catch (CollectiveException | CommandException e) {
            System.err.println(e.getMessage());
            System.exit(CommandException.FAILED);
        }
    }
}

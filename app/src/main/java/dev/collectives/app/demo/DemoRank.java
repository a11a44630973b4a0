package dev.collectives.app.demo;

import static java.util.stream.Collectors.joining;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import dev.collectives.app.demo.KMeans.Iteration;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.internal.tooling.LocalRank;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** One rank of the demo. Rank 0 reports. */
final class DemoRank implements RankProgram<DemoRank.Task> {
    /**
     * A rank's share of the work.
     *
     * @param firstRows the initial centres on rank 0, and empty on the other ranks
     */
    record Task(List<double[]> rows, int columns, int clusters, List<double[]> firstRows, boolean json) {}

    record Result(double inertia, int iterations, List<Long> sizes, List<Long> pids) {}

    private final CollectiveTemplate collectives;
    private final LocalRank self;

    DemoRank(CollectiveTemplate collectives, LocalRank self) {
        this.collectives = collectives;
        this.self = self;
    }

    @Override
    public void run(Task task, PrintWriter out) {
        long pid = ProcessHandle.current().pid();
        printProgress(
                "joined as rank %d of %d: process %d, with %d rows",
                collectives.rank(), collectives.size(), pid, task.rows().size());
        long[] pids = new long[collectives.size()];
        collectives.allGather(TypedBuffer.of(new long[] {pid}), TypedBuffer.of(pids));

        double[] firstCentres = Arrays.copyOf(
                task.firstRows().stream().flatMapToDouble(Arrays::stream).toArray(), task.clusters() * task.columns());
        Iteration last = new KMeans(collectives, task.rows(), task.columns(), firstCentres).run(this::show);

        if (collectives.rank() == 0) {
            Result result = new Result(
                    last.inertia(),
                    last.number(),
                    last.sizes(),
                    Arrays.stream(pids).boxed().toList());
            out.println(task.json() ? JsonMapper.shared().writeValueAsString(result) : describe(result));
        }
    }

    private void show(Iteration iteration) {
        if (collectives.rank() != 0) {
            return;
        }
        if (iteration.number() == 1) {
            showLinks();
        }
        printProgress(
                "iteration %d: %d rows moved, inertia %.4f",
                iteration.number(), iteration.moved(), iteration.inertia());
    }

    private void showLinks() {
        Map<Integer, String> links = self.links();
        if (links.isEmpty()) {
            printProgress("link: none, in a world of one");
        }
        links.forEach((rank, link) -> printProgress("link to rank %d: %s", rank, link));
    }

    private static String describe(Result result) {
        String sizes = result.sizes().stream().map(String::valueOf).collect(joining(", "));
        return String.format(
                Locale.ROOT, "iterations %d%ninertia %.7f%nsizes %s", result.iterations(), result.inertia(), sizes);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static void printProgress(String format, Object... values) {
        System.err.println(String.format(Locale.ROOT, format, values));
    }
}

package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.app.timing.DataKind;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.KindTimer;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** One rank of the benchmark that compares every kind of data with doubles, in turns in one JVM. Rank 0 reports. */
final class KindsRank implements RankProgram<KindsRank.Task> {
    private static final int BYTES = 1 << 20;
    private static final int TURNS = 5;
    private static final int ROUNDS = 15;

    /** @param names the parts of names by which kinds are chosen */
    record Task(List<String> names) {
        /** Doubles with {@code SUM} are always the first. */
        List<DataKind> kinds() {
            List<DataKind> all = DataKind.all();
            return IntStream.range(0, all.size())
                    .filter(i -> i == 0 || names.stream().anyMatch(name -> matches(all.get(i), name)))
                    .mapToObj(all::get)
                    .toList();
        }

        void requireKnown() {
            for (String name : names) {
                if (DataKind.all().stream().noneMatch(kind -> matches(kind, name))) {
                    throw CommandException.wrongUsage("--kinds has no '" + name
                            + "'. Try all, or a type, an operator or a view, such as float16, avg or concat");
                }
            }
        }

        private static boolean matches(DataKind kind, String name) {
            return name.equals("all") || ("-" + kind.name() + "-").contains("-" + name + "-");
        }
    }

    private final CollectiveTemplate world;

    KindsRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        List<DataKind> kinds = task.kinds();
        List<KindTimer> timers =
                kinds.stream().map(kind -> new KindTimer(world, kind, BYTES)).toList();
        JitWarmUp warmUp = new JitWarmUp(world);
        for (KindTimer timer : timers) {
            warmUp.untilCompiled(() -> timer.medianMicros(1), 1);
            timer.check();
        }
        double[][] micros = new double[kinds.size()][TURNS];
        double[][] ratios = new double[kinds.size()][TURNS];
        for (int turn = 0; turn < TURNS; turn++) {
            for (int i = 0; i < kinds.size(); i++) {
                // The host's speed drifts, so each kind is compared with doubles that are timed just before it.
                double doubles = timers.getFirst().medianMicros(ROUNDS);
                micros[i][turn] = i == 0 ? doubles : timers.get(i).medianMicros(ROUNDS);
                ratios[i][turn] = micros[i][turn] / doubles;
            }
        }
        if (world.rank() == 0) {
            out.format("%-24s %12s %8s%n", "kind", "median us", "ratio");
            for (int i = 0; i < kinds.size(); i++) {
                out.format(
                        Locale.ROOT, "%-24s %12.1f %8.2f%n", kinds.get(i).name(), median(micros[i]), median(ratios[i]));
            }
        }
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}

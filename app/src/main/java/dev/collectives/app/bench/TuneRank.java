package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.ProfileFile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.Trials;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Planner;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One rank of {@code tune}. It measures its world, or checks how well the world's profile chooses. */
final class TuneRank implements RankProgram<TuneRank.Task> {
    private static final List<Operation> TUNED = List.of(
            Operation.BARRIER, Operation.ALL_REDUCE, Operation.BROADCAST, Operation.ALL_GATHER, Operation.ALL_TO_ALL);
    private static final List<Long> SIZES = LongStream.concat(
                    LongStream.of(8, 128), LongStream.iterate(1024, bytes -> bytes <= 16 << 20, bytes -> 4 * bytes))
            .boxed()
            .toList();

    /** Every second one lies between those that were measured. */
    private static final List<Long> CHECKED_SIZES =
            List.of(8L, 256L, 1024L, 8192L, 65_536L, 512L << 10, 1L << 20, 8L << 20, 16L << 20);

    /** @param draft where this rank writes the profile; null for nowhere */
    record Task(boolean check, @Nullable String draft) {}

    private final CollectiveTemplate world;

    TuneRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        if (world.size() == 1) {
            throw CommandException.failure("a world of one has nothing to measure. Set COLLECTIVES_CLUSTER_SIZE");
        }
        if (task.check) {
            String report = check();
            if (world.rank() == 0) {
                out.print(report);
                out.flush();
            }
            return;
        }
        Profile profile = measure();
        try {
            if (task.draft != null) {
                ProfileFile.write(profile, Path.of(task.draft));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A line for each size: how the chosen algorithm compares with the best. */
    String check() throws InterruptedException {
        List<Operation> operations = List.of(Operation.ALL_REDUCE, Operation.BROADCAST);
        new WarmUp(world).mix(operations);
        StringWriter report = new StringWriter();
        for (Operation operation : operations) {
            check(new Trials(world), operation, new PrintWriter(report));
        }
        return report.toString();
    }

    Profile measure() throws InterruptedException {
        Trials trials = new Trials(world);
        new WarmUp(world).mix(TUNED);
        Profile.Setting setting = trials.setting();
        List<Profile.Timing> timings = new ArrayList<>();
        ModelFit fit = new ModelFit();
        for (Operation operation : TUNED) {
            Contest contest = new Contest(world, trials, operation);
            String label = Collective.of(operation.planned()).label();
            if (world.rank() == 0) {
                System.err.println("Timing " + label + " on " + world.size() + " ranks");
            }
            List<Long> sizes = operation == Operation.BARRIER
                    ? List.of(8L)
                    : SIZES.stream()
                            .filter(bytes -> bytes * operation.outputBlocks(world.size()) <= SIZES.getLast())
                            .toList();
            List<Map<String, Double>> results = new ArrayList<>();
            for (long bytes : sizes) {
                results.add(contest.run(operation == Operation.BARRIER ? 0 : bytes));
            }
            for (Planner planner : trials.planners(operation.planned())) {
                List<Double> nanos = results.stream()
                        .map(micros -> Math.rint(1000 * requireNonNull(micros.get(Catalog.label(planner)))))
                        .toList();
                timings.add(new Profile.Timing(setting, label, Catalog.label(planner), sizes, nanos));
                Cost cost = planner.cost(trials.problem(operation.planned()));
                IntStream.range(0, sizes.size()).forEach(i -> fit.add(cost, sizes.get(i), nanos.get(i)));
            }
        }
        Profile before = Profile.BUILT_IN;
        TransferCosts transfers = new TransferProbe(world).measure(before.transfers());
        // Where a group has both links, its timings cannot tell them apart.
        CostModel probed = before.network()
                .scaled(
                        transfers.perUcxMessage() / before.transfers().perUcxMessage(),
                        transfers.perUcxByte() / before.transfers().perUcxByte());
        boolean allRings = setting.sharedMemory() && setting.hosts() == 1;
        boolean allUcx = setting.hosts() == setting.ranks() || (!setting.sharedMemory() && setting.hosts() == 1);
        return new Profile(
                allRings ? fit.from(before.sharedMemory()) : before.sharedMemory(),
                allUcx ? fit.from(before.network()) : probed,
                transfers,
                timings);
    }

    private void check(Trials trials, Operation operation, PrintWriter out) throws InterruptedException {
        Contest contest = new Contest(world, trials, operation);
        for (long bytes : CHECKED_SIZES) {
            Map<String, Double> micros = contest.run(bytes);
            String chosen = Catalog.label(trials.chosen(operation.planned(), bytes));
            Map.Entry<String, Double> best = Collections.min(micros.entrySet(), Map.Entry.comparingByValue());
            double time = requireNonNull(micros.get(chosen));
            out.format(
                    Locale.ROOT,
                    "%-10s %5d ranks %9d bytes  %-21s %10.2f us  best %-21s %10.2f us  ratio %.2f%n",
                    operation.label(),
                    world.size(),
                    bytes,
                    chosen,
                    time,
                    best.getKey(),
                    best.getValue(),
                    time / best.getValue());
        }
    }
}

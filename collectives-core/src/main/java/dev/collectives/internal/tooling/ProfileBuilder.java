package dev.collectives.internal.tooling;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.config.JsonSupport;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns the times that a tool has measured on a group into a tuning profile. */
public final class ProfileBuilder {
    /**
     * The times of the link between rank 0 and its {@link Tuner#linkPartner}.
     *
     * @param barrierNanos a barrier of those two ranks
     * @param nanosPerByte what one more byte adds to a message
     * @param nanosPerByteCopied a copy within one process
     */
    public record LinkTimes(LinkKind kind, double barrierNanos, double nanosPerByte, double nanosPerByteCopied) {
        private TransferCosts applyTo(TransferCosts before) {
            TransferCosts local = before.withCopy(nanosPerByteCopied);
            return switch (kind) {
                // About half of a barrier on a ring is the calls' own work.
                case SHARED_MEMORY -> local.withRing(barrierNanos / 2, nanosPerByte);
                case UCX, SOCKET -> local.withUcx(barrierNanos, nanosPerByte);
            };
        }
    }

    private final TuningHooks hooks;
    private final Profile.Setting setting;
    private final List<Profile.Timing> timings = new ArrayList<>();
    private final CostModelFit fit = new CostModelFit();

    /** The template must be one that this library has created. */
    public ProfileBuilder(CollectiveTemplate group) {
        hooks = new TuningHooks(group);
        setting = hooks.setting();
    }

    /**
     * Adds the times of one operation.
     *
     * @param sizes rising lengths in bytes
     * @param micros for each size, the time of each of the {@link Tuner#algorithms} by its label
     */
    public void add(Operation operation, List<Long> sizes, List<Map<String, Double>> micros) {
        for (Planner planner : hooks.planners(operation)) {
            String algorithm = AlgorithmCatalog.label(planner);
            List<Double> nanos = micros.stream()
                    .map(times -> Math.rint(1000 * requireNonNull(times.get(algorithm))))
                    .toList();
            timings.add(new Profile.Timing(setting, Collective.of(operation).label(), algorithm, sizes, nanos));
            Cost cost = planner.cost(hooks.problem(operation));
            IntStream.range(0, sizes.size()).forEach(i -> fit.add(cost, sizes.get(i), nanos.get(i)));
        }
    }

    /** Returns the profile as JSON, for the starter's {@code ProfileFiles} to save. Unmeasured figures stay as built in. */
    public String json(LinkTimes link) {
        return JsonSupport.find().orElseThrow().write(build(link));
    }

    private Profile build(LinkTimes link) {
        Profile before = Profile.BUILT_IN;
        TransferCosts transfers = link.applyTo(before.transfers());
        // If a group uses both links, its timings cannot separate them, so the network model is scaled by the probe.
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
}

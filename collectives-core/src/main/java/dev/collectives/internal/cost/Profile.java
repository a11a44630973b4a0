package dev.collectives.internal.cost;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The costs from which a world chooses algorithms and protocols. All ranks must have the same profile, or they would
 * choose differently.
 *
 * @param timings measured times. They replace the models for groups of exactly the measured shape
 */
public record Profile(CostModel sharedMemory, CostModel network, TransferCosts transfers, List<Timing> timings) {
    public static final Profile BUILT_IN = new Profile(
            new CostModel(300, 60, 0.06, 0.005),
            new CostModel(8_000, 4_000, 0.35, 0.02),
            new TransferCosts(100, 100, 0.025, 0.04, 0.005, 6_000, 0.3, 0.03, 1 << 20, 2_000),
            List.of());

    /**
     * The shape of group for which a timing is valid. {@code sharedMemory} says whether ranks on one host use that
     * link.
     */
    public record Setting(int ranks, int hosts, boolean sharedMemory) {}

    /** One algorithm's measured times at ascending sizes. */
    public record Timing(Setting setting, String operation, String algorithm, List<Long> bytes, List<Double> nanos) {}

    public Optional<Curve> measured(Setting setting, String operation, String algorithm) {
        return timings.stream()
                .filter(timing -> timing.setting.equals(setting)
                        && timing.operation.equals(operation)
                        && timing.algorithm.equals(algorithm))
                .findFirst()
                .map(timing -> Curve.through(timing.bytes, timing.nanos));
    }

    /** Returns a hash of the profile. Every release must compute the same hash, because ranks compare it. */
    public String fingerprint() {
        DoubleStream models = Stream.of(sharedMemory, network)
                .flatMapToDouble(model -> DoubleStream.of(
                        model.perRound(), model.perMessage(), model.perByteMoved(), model.perByteReduced()));
        TransferCosts t = transfers;
        double[] steps = {
            t.signal(),
            t.perFragment(),
            t.perByteCopied(),
            t.perByteRead(),
            t.perByteReduced(),
            t.perUcxMessage(),
            t.perUcxByte(),
            t.perByteSpilled(),
            (double) t.cacheBytes(),
            t.wake()
        };
        List<Object> figures = List.of(
                models.boxed().toList(),
                Arrays.hashCode(steps),
                timings.stream()
                        .map(timing -> List.of(
                                timing.setting.ranks,
                                timing.setting.hosts,
                                timing.setting.sharedMemory,
                                timing.operation,
                                timing.algorithm,
                                timing.bytes,
                                timing.nanos))
                        .toList());
        return HexFormat.of().toHexDigits(figures.hashCode());
    }
}

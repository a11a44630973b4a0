package dev.collectives.internal.cost;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An estimated time with its breakdown. If it has parts, the time is their sum. */
public record Estimate(String what, Curve time, List<Estimate> parts) {
    public static Estimate of(String what, Curve time) {
        return new Estimate(what, time, List.of());
    }

    public static Estimate of(String what, double fixed, double perByte) {
        return of(what, Curve.of(fixed, perByte));
    }

    public static Estimate sum(String what, Estimate... parts) {
        return sum(what, List.of(parts));
    }

    public static Estimate sum(String what, List<Estimate> parts) {
        Curve time = parts.getFirst().time;
        for (Estimate part : parts.subList(1, parts.size())) {
            time = time.plus(part.time);
        }
        return new Estimate(what, time, parts);
    }

    /**
     * Estimates a pipeline through which fragments pass. The slowest stage counts for every fragment, and the others
     * count for only one.
     */
    public static Estimate pipeline(long fragment, Estimate... stages) {
        Estimate slowest =
                Collections.max(List.of(stages), Comparator.comparingDouble(stage -> stage.time.at(fragment)));
        return sum(
                "pipeline",
                Stream.of(stages)
                        .map(stage -> stage.equals(slowest)
                                ? stage.map(time -> time.repeatedEvery(fragment))
                                        .named(stage.what + ", every fragment")
                                : stage.map(time -> time.constantFrom(fragment)).named(stage.what + ", one fragment"))
                        .toList());
    }

    /** Applies a change to this estimate and to all its parts. */
    public Estimate map(UnaryOperator<Curve> change) {
        return new Estimate(
                what,
                change.apply(time),
                parts.stream().map(part -> part.map(change)).toList());
    }

    public Estimate named(String name) {
        return new Estimate(name, time, parts);
    }

    /** Returns a copy that supports only these sizes. */
    public Estimate within(long from, long to) {
        return new Estimate(what, time.within(from, to), parts);
    }
}

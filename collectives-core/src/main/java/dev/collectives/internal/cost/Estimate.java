package dev.collectives.internal.cost;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A time with its reasons: the sum of its parts, if it has any. */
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

    /** Fragments pass the stages in turn. The slowest stage is paid for every fragment, and the others only for one. */
    public static Estimate pipeline(long fragment, Estimate... stages) {
        Estimate slowest =
                Collections.max(List.of(stages), Comparator.comparingDouble(stage -> stage.time.at(fragment)));
        return sum(
                "pipeline",
                Stream.of(stages)
                        .map(stage -> stage.equals(slowest)
                                ? stage.map(time -> time.repeatedEvery(fragment))
                                        .named(stage.what + ", every fragment")
                                : stage.map(time -> time.levelFrom(fragment)).named(stage.what + ", one fragment"))
                        .toList());
    }

    /** Changes it and all its parts alike. */
    public Estimate map(UnaryOperator<Curve> change) {
        return new Estimate(
                what,
                change.apply(time),
                parts.stream().map(part -> part.map(change)).toList());
    }

    public Estimate named(String name) {
        return new Estimate(name, time, parts);
    }

    /** Supports only these sizes. */
    public Estimate within(long from, long to) {
        return new Estimate(what, time.within(from, to), parts);
    }
}

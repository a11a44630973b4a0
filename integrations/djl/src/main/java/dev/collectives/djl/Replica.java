package dev.collectives.djl;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Parameter;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.util.Pair;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Received;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** One rank's copy of the model, with the role that each parameter has at present. */
final class Replica {
    /** DJL allows a JVM one gradient collector at a time, so ranks that are its threads take turns by this lock. */
    static final Object COLLECTOR = new Object();

    /** Begins the description of a trainer that cannot be used. */
    private static final String UNUSABLE = "!";

    private enum Role {
        /** Its gradient is averaged. */
        TRAINED,
        /** A forward pass updates it, and it is averaged. */
        STATISTIC,
        /** DJL does not say whether a forward pass changes it. One rank's value is taken, so that a constant keeps its bits. */
        OTHER,
        FROZEN
    }

    private record Entry(String name, NDArray array, Role role) {
        String describe() {
            return "'%s' %s %s, %s"
                    .formatted(
                            name.replace('\n', ' '),
                            array.getShape(),
                            array.getDataType(),
                            role.name().toLowerCase(Locale.ROOT));
        }
    }

    private final Trainer trainer;
    private final List<Entry> entries = new ArrayList<>();
    private String problem = "";

    Replica(Trainer trainer) {
        this.trainer = trainer;
        Device[] devices = trainer.getDevices();
        if (devices.length != 1) {
            problem = "has the devices %s. Give each rank one".formatted(Arrays.toString(devices));
        }
        // Blocks may share a parameter, which must count once.
        Set<NDArray> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Pair<String, Parameter> named : trainer.getModel().getBlock().getParameters()) {
            Parameter parameter = named.getValue();
            if (!parameter.isInitialized()) {
                problem = "has not initialized '%s'. Call Trainer.initialize first".formatted(named.getKey());
            } else if (devices.length == 1 && !parameter.getArray().getDevice().equals(devices[0])) {
                // The trainer would work on a copy that it does not reveal.
                problem = "runs on %s, but '%s' is on %s. Create the model on the trainer's device"
                        .formatted(
                                devices[0], named.getKey(), parameter.getArray().getDevice());
            } else if (seen.add(parameter.getArray())) {
                entries.add(new Entry(named.getKey(), parameter.getArray(), roleOf(parameter)));
            }
        }
    }

    private static Role roleOf(Parameter parameter) {
        Parameter.Type type = parameter.getType();
        if (type == Parameter.Type.RUNNING_MEAN || type == Parameter.Type.RUNNING_VAR) {
            return Role.STATISTIC;
        }
        if (parameter.requiresGradient()) {
            return Role.TRAINED;
        }
        return type == Parameter.Type.OTHER ? Role.OTHER : Role.FROZEN;
    }

    boolean hasStatistics() {
        return !arrays(Role.STATISTIC).isEmpty();
    }

    /** Returns a hash of the names and roles, which is what can change during training. */
    long fingerprint() {
        long hash = problem.hashCode();
        for (Entry entry : entries) {
            hash = (hash * 0x9E3779B97F4A7C15L + entry.name.hashCode()) * 31
                    + entry.role.name().hashCode();
        }
        return hash;
    }

    /** All ranks call this, and all throw the same if their replicas cannot be trained together. */
    void requireSameOn(CollectiveTemplate collectives) {
        String own = problem.isEmpty()
                ? String.join("\n", entries.stream().map(Entry::describe).toList())
                : UNUSABLE + problem;
        Received all = collectives.allGatherV(TypedBuffer.of(own.getBytes(UTF_8)));
        List<List<String>> ranks = new ArrayList<>();
        for (int rank = 0; rank < collectives.size(); rank++) {
            String text = new String(
                    all.bytes(),
                    (int) all.layout().offset(rank),
                    (int) all.layout().count(rank),
                    UTF_8);
            if (text.startsWith(UNUSABLE)) {
                throw new IllegalArgumentException(
                        "The trainer of rank %d %s".formatted(rank, text.substring(UNUSABLE.length())));
            }
            ranks.add(text.lines().toList());
        }
        for (int rank = 1; rank < ranks.size(); rank++) {
            requireSame(ranks.getFirst(), ranks.get(rank), rank);
        }
    }

    private static void requireSame(List<String> first, List<String> other, int rank) {
        int index = Arrays.mismatch(first.toArray(), other.toArray());
        if (index >= 0) {
            throw new CollectiveMismatchException(
                    "The ranks' models differ. Where rank 0 has the parameter %s, rank %d has %s"
                            .formatted(
                                    index < first.size() ? first.get(index) : "none",
                                    rank,
                                    index < other.size() ? other.get(index) : "none"),
                    List.of(rank));
        }
    }

    /**
     * Gives each trained parameter a gradient, by a backward pass that adds zero. Until PyTorch has one, DJL hands out new
     * zeros each time, so a rank without samples would step with those and not with the average.
     */
    void attachGradients() {
        synchronized (COLLECTOR) {
            try (GradientCollector collector = trainer.newGradientCollector();
                    NDManager scope = trainer.getManager().newSubManager()) {
                for (NDArray array : arrays(Role.TRAINED)) {
                    NDArray sum = array.sum();
                    sum.attach(scope);
                    collector.backward(sum.mul(0));
                }
            }
        }
    }

    void broadcast(CollectiveTemplate collectives) {
        try (Tensors all = new Tensors(trainer.getManager())) {
            entries.forEach(entry -> all.add(entry.array.stopGradient()));
            all.update(data -> collectives.broadcast(data, 0));
        }
    }

    /**
     * Replaces the gradients and statistics by their weighted averages.
     *
     * @param weight this rank's share of the samples
     * @param source a rank that has made a forward pass
     */
    void average(CollectiveTemplate collectives, double weight, int source) {
        try (Tensors averaged = new Tensors(trainer.getManager());
                Tensors others = new Tensors(trainer.getManager())) {
            arrays(Role.TRAINED).forEach(array -> averaged.add(array.getGradient()));
            arrays(Role.STATISTIC).forEach(array -> averaged.add(array.stopGradient()));
            arrays(Role.OTHER).forEach(array -> others.add(array.stopGradient()));
            averaged.scale(weight);
            averaged.update(data -> collectives.allReduce(data, data, ReduceOp.SUM));
            others.update(data -> collectives.broadcast(data, source));
        }
    }

    private List<NDArray> arrays(Role role) {
        return entries.stream()
                .filter(entry -> entry.role == role)
                .map(Entry::array)
                .toList();
    }
}

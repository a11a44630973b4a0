package dev.collectives.djl;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A small regression model with its trainer. Its data and its first weights depend only on their seeds. */
final class Network implements AutoCloseable {
    private static final int FEATURES = 4;

    final Model model;
    final Trainer trainer;

    Network(Block block) {
        this(block, 0, false);
    }

    Network(Block block, int seed, boolean transposed) {
        // DJL's engine does not start safely on two threads at once.
        synchronized (Network.class) {
            model = Model.newInstance("test");
        }
        model.setBlock(block);

        SplittableRandom random = new SplittableRandom(seed);
        block.setInitializer(
                (manager, shape, type) -> {
                    NDArray values = manager.create(
                                    random.doubles(shape.size(), -1, 1).toArray())
                            .toType(type, false);
                    return transposed
                            ? values.reshape(shape.get(1), shape.get(0)).transpose()
                            : values.reshape(shape);
                },
                Parameter.Type.WEIGHT);
        Optimizer sgd = Optimizer.sgd()
                .setLearningRateTracker(Tracker.fixed(0.05f))
                .optMomentum(0.5f)
                .build();
        trainer = model.newTrainer(new DefaultTrainingConfig(Loss.l2Loss()).optOptimizer(sgd));
        trainer.initialize(new Shape(1, FEATURES));
    }

    static Block perceptron(int width) {
        return new SequentialBlock()
                .add(Linear.builder().setUnits(width).build())
                .add(Activation::tanh)
                .add(Linear.builder().setUnits(1).build());
    }

    Block firstLayer() {
        return model.getBlock().getChildren().valueAt(0);
    }

    /** Adds the gradient of the rows between two numbers, if there are any. */
    void backward(int from, int to) {
        if (from == to) {
            return;
        }
        synchronized (Replica.COLLECTOR) {
            try (NDManager scope = trainer.getManager().newSubManager();
                    GradientCollector collector = trainer.newGradientCollector()) {
                NDArray rows = rows(scope, from, to);
                collector.backward(
                        trainer.getLoss().evaluate(new NDList(labels(rows)), trainer.forward(new NDList(rows))));
            }
        }
    }

    ArrayDataset dataset(int size, boolean shuffled) {
        NDArray rows = rows(model.getNDManager(), 0, size);
        return new ArrayDataset.Builder()
                .setData(rows)
                .optLabels(labels(rows))
                .setSampling(10, shuffled)
                .build();
    }

    double[] parameters() {
        return model.getBlock().getParameters().values().stream()
                .flatMap(parameter -> Arrays.stream(parameter.getArray().toArray()))
                .mapToDouble(Number::doubleValue)
                .toArray();
    }

    private NDArray rows(NDManager manager, int from, int to) {
        double[] values = IntStream.range(from, to)
                .boxed()
                .flatMapToDouble(row -> new SplittableRandom(row).doubles(FEATURES, -1, 1))
                .toArray();
        return manager.create(values).reshape(-1, FEATURES).toType(model.getDataType(), false);
    }

    private static NDArray labels(NDArray rows) {
        return rows.square().sum(new int[] {1}, true);
    }

    @Override
    public void close() {
        trainer.close();
        model.close();
    }
}

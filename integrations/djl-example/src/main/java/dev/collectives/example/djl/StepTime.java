package dev.collectives.example.djl;

import ai.djl.Model;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import dev.collectives.djl.DataParallel;
import java.util.Arrays;
import java.util.Locale;

/** Times a training step of two perceptrons, with and without the exchange. bench/ddp_step.py does the same in torch. */
public final class StepTime {
    private static final int SAMPLES = 32;
    private static final int STEPS = 200;

    private StepTime() {}

    public static void main(String[] args) {
        try (CollectiveWorld world = CollectiveWorld.builder().join()) {
            report(world.template(), 100, 64);
            report(world.template(), 4, 1024);
        }
    }

    private static void report(CollectiveTemplate world, int layers, int width) {
        SequentialBlock block = new SequentialBlock();
        for (int layer = 0; layer < layers; layer++) {
            block.add(Linear.builder().setUnits(width).build()).add(Activation::tanh);
        }
        Optimizer sgd =
                Optimizer.sgd().setLearningRateTracker(Tracker.fixed(0.001f)).build();
        try (Model model = Model.newInstance("perceptron")) {
            model.setBlock(block);
            try (Trainer trainer = model.newTrainer(new DefaultTrainingConfig(Loss.l2Loss()).optOptimizer(sgd))) {
                trainer.initialize(new Shape(1, width));
                DataParallel parallel = DataParallel.of(world, trainer);
                double together = medianMillis(world, trainer, width, () -> parallel.step(SAMPLES));
                double alone = medianMillis(world, trainer, width, trainer::step);
                if (world.rank() == 0) {
                    System.out.printf(
                            Locale.ROOT,
                            "%d layers of %d: %.2f ms, and %.2f ms alone%n",
                            layers,
                            width,
                            together,
                            alone);
                }
            }
        }
    }

    /** Returns the slowest rank's median of the second half of the steps. */
    private static double medianMillis(CollectiveTemplate world, Trainer trainer, int width, Runnable update) {
        long[] nanos = new long[2 * STEPS];
        for (int step = 0; step < nanos.length; step++) {
            try (NDManager scope = trainer.getManager().newSubManager()) {
                NDList data = new NDList(scope.randomNormal(new Shape(SAMPLES, width)));
                world.barrier();
                long start = System.nanoTime();
                try (GradientCollector collector = trainer.newGradientCollector()) {
                    collector.backward(trainer.getLoss().evaluate(data, trainer.forward(data)));
                }
                update.run();
                nanos[step] = System.nanoTime() - start;
            }
        }
        Arrays.sort(nanos, STEPS, nanos.length);
        return world.allReduce(nanos[STEPS + STEPS / 2] / 1e6, ReduceOp.MAX);
    }
}

package dev.collectives.example.djl;

import ai.djl.Model;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Activation;
import ai.djl.nn.SequentialBlock;
import ai.djl.nn.core.Linear;
import ai.djl.nn.norm.BatchNorm;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.Trainer;
import ai.djl.training.dataset.ArrayDataset;
import ai.djl.training.loss.Loss;
import dev.collectives.CollectiveWorld;
import dev.collectives.djl.DataParallel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Learns to read handwritten digits. Every rank runs this program, and prints the same accuracy. */
public final class DigitsClassifier {
    private static final int PIXELS = 64;
    private static final int TRAINING_ROWS = 1500;

    private DigitsClassifier() {}

    /** Takes a CSV file whose rows have 64 pixels, and then the digit. */
    public static void main(String[] args) throws IOException {
        double[] cells = Files.readAllLines(Path.of(args[0])).stream()
                .flatMap(line -> Stream.of(line.split(",", -1)))
                .mapToDouble(Double::parseDouble)
                .toArray();
        try (CollectiveWorld world = CollectiveWorld.builder().join();
                Model model = Model.newInstance("digits")) {
            NDArray table =
                    model.getNDManager().create(cells).reshape(-1, PIXELS + 1).toType(model.getDataType(), false);
            NDList rows = table.split(new long[] {TRAINING_ROWS});
            NDList training = rows.get(0).split(new long[] {PIXELS}, 1);
            NDList heldOut = rows.get(1).split(new long[] {PIXELS}, 1);
            model.setBlock(new SequentialBlock()
                    .add(Linear.builder().setUnits(128).build())
                    .add(BatchNorm.builder().build())
                    .add(Activation::relu)
                    .add(Linear.builder().setUnits(10).build()));

            try (Trainer trainer = model.newTrainer(new DefaultTrainingConfig(Loss.softmaxCrossEntropyLoss()))) {
                trainer.initialize(new Shape(1, PIXELS));
                DataParallel.of(world.template(), trainer)
                        .fit(
                                20,
                                new ArrayDataset.Builder()
                                        .setData(training.get(0))
                                        .optLabels(training.get(1))
                                        .setSampling(64, true)
                                        .build());

                NDArray guesses =
                        trainer.evaluate(new NDList(heldOut.get(0))).head().argMax(1);
                long right = guesses.eq(heldOut.get(1).flatten()).countNonzero().getLong();
                System.out.printf(Locale.ROOT, "%d of %d held-out digits are right%n", right, guesses.size());
            }
        }
    }
}

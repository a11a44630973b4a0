package dev.collectives;

import static dev.collectives.DataType.BFLOAT16;
import static dev.collectives.DataType.FLOAT16;
import static dev.collectives.DataType.FLOAT32;
import static dev.collectives.DataType.INT8;
import static dev.collectives.ReduceOp.AVG;
import static dev.collectives.ReduceOp.SUM;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.world.World;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

class CompressionTest {
    static final List<DataType> FORMATS = List.of(BFLOAT16, FLOAT16, INT8);

    private static final Map<DataType, Double> MAX_ERROR = Map.of(BFLOAT16, 0.004, FLOAT16, 0.0005, INT8, 0.015);
    private static final Map<DataType, Double> MAX_BYTES = Map.of(BFLOAT16, 0.55, FLOAT16, 0.55, INT8, 0.30);

    private static float[] gaussian(int rank, int count) {
        SplittableRandom random = new SplittableRandom(rank);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }

    private static double[] exactSums(int ranks, int count) {
        double[] sums = new double[count];
        for (int rank = 0; rank < ranks; rank++) {
            float[] terms = gaussian(rank, count);
            Arrays.setAll(sums, i -> sums[i] + terms[i]);
        }
        return sums;
    }

    private static long bytesSent(World world) {
        return IntStream.range(0, world.template().size())
                .filter(peer -> peer != world.template().rank())
                .mapToLong(peer -> Stream.of(Protocol.values())
                        .mapToLong(protocol -> Clusters.bytesSent(world, peer, protocol))
                        .sum())
                .sum();
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void fiveRanksOverTcpSendFewerBytesForASmallError(DataType format) {
        int count = 1 << 19;
        double[] exact = exactSums(5, count);
        SharedWorlds.run(LinkMode.TCP, Tuning.DEFAULT, 5, world -> {
            CollectiveTemplate group = world.template();
            float[] values = gaussian(group.rank(), count);
            long start = bytesSent(world);
            group.allReduce(values.clone(), SUM);
            long between = bytesSent(world);
            group.allReduce(values, SUM.compressed(format));
            double[] sent = {(double) (between - start), (double) (bytesSent(world) - between)};
            group.allReduce(sent, SUM);

            double errors = IntStream.range(0, count)
                    .mapToDouble(i -> Math.pow(values[i] - exact[i], 2))
                    .sum();
            double error =
                    Math.sqrt(errors / Arrays.stream(exact).map(x -> x * x).sum());
            if (group.rank() == 0) {
                System.out.printf("%s: error %.5f, bytes %.3f%n", format, error, sent[1] / sent[0]);
            }
            assertThat(error).isPositive().isLessThan(MAX_ERROR.get(format));
            assertThat(sent[1] / sent[0]).isLessThan(MAX_BYTES.get(format));
        });
    }

    /** Tiny fragments and segments make a few kilobytes cross every boundary. */
    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,2,true", "SHARED_MEMORY,5,true", "TCP,3,true", "SHARED_MEMORY,3,false", "UCX,4,false"})
    void everyOperationIsRightInEveryMemoryAndForm(LinkMode link, int ranks, boolean tiny) {
        SharedWorlds.run(link, tiny ? Clusters.TINY : Tuning.DEFAULT, ranks, world -> {
            SplittableRandom same = new SplittableRandom(ranks);
            SplittableRandom own = new SplittableRandom(world.template().rank());
            for (int round = 0; round < Soak.size(60, 2000); round++) {
                int count = same.nextInt(
                        List.of(3, 200, 5000, tiny ? 9000 : 150_000).get(round % 4));
                ReduceOp op = (same.nextBoolean() ? SUM : AVG).compressed(FORMATS.get(same.nextInt(3)));
                checkCall(world.template(), op, same.nextInt(3), count, same.nextInt(ranks), own);
            }
        });
    }

    private static void checkCall(
            CollectiveTemplate group, ReduceOp op, int operation, int count, int root, SplittableRandom own) {
        boolean scatters = operation == 2;
        int inCount = scatters ? count * group.size() : count;
        TypedBuffer in = buffer(inCount, own);
        TypedBuffer out = switch (own.nextInt(3)) {
            case 0 -> in;
            case 1 -> in.slice(scatters ? (long) group.rank() * count : 0, count);
            default -> buffer(count, own);
        };
        copy(group, TypedBuffer.of(gaussian(group.rank(), inCount)), in);
        if (own.nextBoolean()) {
            CollectiveOperations<CollectiveRequest> async = group.async();
            (scatters
                            ? async.reduceScatter(in, out, op)
                            : operation == 0 ? async.allReduce(in, out, op) : async.reduce(in, out, op, root))
                    .await();
        } else if (scatters) {
            group.reduceScatter(in, out, op);
        } else if (operation == 0) {
            group.allReduce(in, out, op);
        } else {
            group.reduce(in, out, op, root);
        }
        float[] result = new float[count];
        copy(group, out.slice(0, count), TypedBuffer.of(result));

        if (operation != 1 || group.rank() == root) {
            double[] exact = exactSums(group.size(), inCount);
            double divisor = op.name().equals("AVG") ? group.size() : 1;
            double worst = IntStream.range(0, count)
                    .mapToDouble(i -> Math.abs(result[i] * divisor - exact[(scatters ? group.rank() * count : 0) + i]))
                    .max()
                    .orElse(0);
            assertThat(worst)
                    .as("operation %d on %d with %s", operation, count, op)
                    .isLessThan(MAX_ERROR.get(op.compression().orElseThrow()) * 5 * group.size());
        }
        if (operation == 0) {
            float[] first = result.clone();
            group.broadcast(first, 0);
            assertThat(Arrays.equals(result, first)).as("the same bits").isTrue();
        }
    }

    private static TypedBuffer buffer(int count, SplittableRandom random) {
        return switch (random.nextInt(5)) {
            case 0 -> TypedBuffer.of(Arena.ofAuto().allocate(JAVA_FLOAT, count), FLOAT32);
            case 1 -> TypedBuffer.of(ByteBuffer.allocate(count * Float.BYTES), FLOAT32);
            case 2 ->
                TypedBuffer.concat(TypedBuffer.of(new float[count / 3]), TypedBuffer.of(new float[count - count / 3]));
            case 3 -> TypedBuffer.of(new float[2 * count]).strided(count, 1, 2);
            default -> TypedBuffer.of(new float[count]);
        };
    }

    private static void copy(CollectiveTemplate group, TypedBuffer from, TypedBuffer to) {
        group.sendReceive(from, group.rank(), 0, to, group.rank(), 0);
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void nanAndInfinityStayNonFiniteAndSpoilNoOtherValue(DataType format) {
        LinkMode.SHARED_MEMORY.run(3, group -> {
            float[] values = new float[300];
            Arrays.fill(values, 1);
            values[group.rank()] = Float.NaN;
            values[200 + group.rank()] = Float.NEGATIVE_INFINITY;
            group.allReduce(values, SUM.compressed(format));

            assertThat(IntStream.range(0, values.length).filter(i -> !(Math.abs(values[i] - 3) < 1e-5)))
                    .containsExactly(0, 1, 2, 200, 201, 202)
                    .noneMatch(i -> Float.isFinite(values[i]));
        });
    }

    @ParameterizedTest
    @FieldSource("FORMATS")
    void aMeanThatFitsTheFormatDoesNotOverflow(DataType format) {
        float large = format.equals(FLOAT16) ? 60_000 : Float.MAX_VALUE;
        LinkMode.SHARED_MEMORY.run(
                3,
                group -> assertThat(group.allReduce(large, AVG.compressed(format)))
                        .isBetween(0.99f * large, large));
    }

    @Test
    void aGroupOfOneRoundsNothingAndAReusedCallChangesItsOperator() {
        LinkMode.SHARED_MEMORY.run(
                1,
                group -> assertThat(group.allReduce(0.1f, AVG.compressed(INT8))).isEqualTo(0.1f));
        LinkMode.SHARED_MEMORY.run(2, group -> {
            for (int round = 0; round < 2; round++) {
                assertThat(group.allReduce(0.1f, SUM.compressed(BFLOAT16))).isEqualTo(0.20019531f);
                assertThat(group.allReduce(0.1f, AVG)).isEqualTo(0.1f);
            }
        });
    }

    @Test
    void anythingElseIsRefusedByNameAndLeavesTheGroupUsable() {
        ReduceOp op = SUM.compressed(INT8);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ReduceOp.MAX.compressed(INT8))
                .withMessageContaining("MAX");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SUM.compressed(FLOAT32))
                .withMessageContaining("FLOAT32");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SUM.ordered().compressed(INT8))
                .withMessageContaining("ordered");
        assertThatIllegalArgumentException().isThrownBy(op::ordered).withMessageContaining("ordered");
        LinkMode.SHARED_MEMORY.run(2, group -> {
            TypedBuffer floats = TypedBuffer.of(new float[2]);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.allReduce(new double[2], op))
                    .withMessageContainingAll("SUM.compressed(INT8)", "FLOAT64");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.scan(floats, floats, op))
                    .withMessageContaining("scan");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> group.persistent().exclusiveScan(floats, floats, op))
                    .withMessageContaining("exclusiveScan");
            assertThat(group.allReduce(1, SUM)).isEqualTo(2);
        });
    }

    @Test
    void ranksWithDifferentFormatsGetAMismatch() {
        LinkMode.SHARED_MEMORY.runInNewWorld(
                2,
                group -> assertThatThrownBy(
                                () -> group.allReduce(new float[1000], SUM.compressed(FORMATS.get(group.rank()))))
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("compressed(BFLOAT16)", "compressed(FLOAT16)"));
    }
}

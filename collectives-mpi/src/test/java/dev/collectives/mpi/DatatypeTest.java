package dev.collectives.mpi;

import static dev.collectives.mpi.Programs.assertFails;
import static dev.collectives.mpi.Programs.committed;
import static dev.collectives.mpi.Programs.direct;
import static dev.collectives.mpi.Programs.on;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DatatypeTest {
    /** A type with the index of each of its ints, and its bounds, as the standard's formulas give them. */
    private record Model(Datatype type, List<Integer> places, int lower, int upper) {
        static final Model INT = new Model(MPI.INT, List.of(0), 0, 1);

        static Model random(SplittableRandom random, int depth) throws MPIException {
            if (depth == 0) {
                return INT;
            }
            Model old = random(random, depth - 1);
            int extent = old.upper - old.lower;
            int count = random.nextInt(8) == 0 ? 8 : random.nextInt(1, 4);
            int length = random.nextInt(1, 4);
            int stride = random.nextInt(-4, 7);
            int[] lengths = random.ints(count, 1, 4).toArray();
            int[] starts = random.ints(count, -6, 12).toArray();
            int[] same = IntStream.range(0, count).map(_ -> length).toArray();
            return switch (random.nextInt(6)) {
                case 0 -> old.blocks(Datatype.createContiguous(length, old.type), new int[] {length}, _ -> 0);
                case 1 ->
                    old.blocks(Datatype.createVector(count, length, stride, old.type), same, i -> i * stride * extent);
                case 2 ->
                    old.blocks(Datatype.createHVector(count, length, 4 * stride, old.type), same, i -> i * stride);
                case 3 ->
                    old.blocks(Datatype.createIndexed(lengths, starts, old.type), lengths, i -> starts[i] * extent);
                case 4 ->
                    old.blocks(
                            Datatype.createHIndexed(
                                    lengths,
                                    IntStream.of(starts).map(i -> 4 * i).toArray(),
                                    old.type),
                            lengths,
                            i -> starts[i]);
                default ->
                    new Model(
                            Datatype.createResized(old.type, 4 * stride, 4 * length),
                            old.places,
                            stride,
                            stride + length);
            };
        }

        Model blocks(Datatype derived, int[] lengths, IntUnaryOperator start) {
            int[] items = IntStream.range(0, lengths.length)
                    .flatMap(block ->
                            IntStream.range(0, lengths[block]).map(i -> start.applyAsInt(block) + i * (upper - lower)))
                    .toArray();
            return new Model(
                    derived,
                    IntStream.of(items)
                            .boxed()
                            .flatMap(item -> places.stream().map(place -> item + place))
                            .toList(),
                    IntStream.of(items).min().orElseThrow() + lower,
                    IntStream.of(items).max().orElseThrow() + upper);
        }
    }

    private static final class Particle extends Struct {
        final int mass = addDouble();
        final int kinds = addShort(3);

        @Override
        protected Fields newData() {
            return new Fields();
        }

        final class Fields extends Struct.Data {
            void set(double value, int kind) {
                putDouble(mass, value);
                putShort(kinds, 2, (short) kind);
            }

            List<Number> get() {
                return List.of(getDouble(mass), (int) getShort(kinds, 2));
            }
        }
    }

    @Test
    void randomNestedTypesMoveTheElementsThatTheStandardNames() {
        on(1, (world, _) -> {
            int middle = 1 << 18;
            int[] indexes = IntStream.range(-middle, middle).toArray();
            SplittableRandom random = new SplittableRandom(23);
            for (int trial = 0; trial < 150; trial++) {
                Model item = Model.random(random, random.nextInt(1, 4));
                Datatype type = committed(item.type);
                int count = random.nextInt(1, 4);
                int[] expected = item.blocks(type, new int[] {count}, _ -> 0).places.stream()
                        .mapToInt(Integer::intValue)
                        .toArray();
                int[] got = new int[expected.length];

                world.sendRecv(MPI.slice(indexes, middle), count, type, 0, 0, got, got.length, MPI.INT, 0, 0);

                assertThat(got).isEqualTo(expected);
                assertThat(List.of(type.getLb(), type.getExtent(), type.getSize(), type.getTrueLb()))
                        .containsExactly(
                                item.lower, item.upper - item.lower, item.places.size(), Collections.min(item.places));
                int[] target = new int[indexes.length];
                if (IntStream.of(expected).distinct().count() < expected.length) {
                    assertFails(MPI.ERR_TYPE, () -> world.recv(MPI.slice(target, middle), count, type, 0, 0));
                } else {
                    world.sendRecv(got, got.length, MPI.INT, 0, 0, MPI.slice(target, middle), count, type, 0, 0);
                    assertThat(IntStream.of(expected).allMatch(place -> target[middle + place] == place))
                            .isTrue();
                    assertThat(IntStream.of(target).filter(value -> value != 0).count())
                            .isEqualTo(IntStream.of(expected)
                                    .filter(place -> place != 0)
                                    .count());
                }
            }
        });
    }

    @Test
    void aTypeOfAMillionBlocksIsSentAndReceived() {
        int blocks = 1 << 20;
        on(2, (world, rank) -> {
            Datatype backwards = committed(Datatype.createIndexed(
                    IntStream.range(0, blocks).map(_ -> 1).toArray(),
                    IntStream.range(0, blocks).map(i -> 2 * (blocks - 1 - i)).toArray(),
                    MPI.INT));
            int[] data =
                    IntStream.range(0, 2 * blocks).map(i -> rank == 0 ? i : -1).toArray();

            world.bcast(data, 1, backwards, 0);

            assertThat(IntStream.range(0, data.length).allMatch(i -> data[i] == (rank == 0 || i % 2 == 0 ? i : -1)))
                    .isTrue();
        });
    }

    @Test
    void blocksOfAMatrixAreScatteredAndGatheredByTheirCorners() {
        int side = 512;
        int half = side / 2;
        on(4, (world, rank) -> {
            Datatype block = committed(Datatype.createResized(Datatype.createVector(half, half, side, MPI.INT), 0, 4));
            int[] ones = {1, 1, 1, 1};
            int[] corners = {0, half, half * side, half * side + half};
            int[] matrix = IntStream.range(0, side * side).toArray();
            int[] own = new int[half * half];
            int[] back = new int[matrix.length];

            world.scatterv(matrix, ones, corners, block, own, own.length, MPI.INT, 0);
            world.allGatherv(
                    own,
                    own.length,
                    MPI.INT,
                    MPI.slice(back, half),
                    ones,
                    IntStream.of(corners).map(corner -> corner - half).toArray(),
                    block);

            assertThat(own[half + 1]).isEqualTo(corners[rank] + side + 1);
            assertThat(Arrays.equals(back, matrix)).isTrue();
        });
    }

    @Test
    void itemsOfManyEqualBlocksNeedNoListOfThem() throws MPIException {
        int blocks = 1 << 26;
        Datatype odd = Datatype.createVector(blocks, 1, 2, MPI.BYTE);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment unused = arena.allocate(1).reinterpret(8L * blocks);

            assertThat(odd.map().items(unused, 0, 4, true).count()).isEqualTo(4L * blocks);
        }
    }

    @Test
    void aNegativeStrideReachesOnlyIntoTheBufferThatTheSliceIsFrom() {
        on(1, (world, _) -> {
            Datatype back = committed(Datatype.createVector(3, 1, -1, MPI.INT));
            IntBuffer all = direct(1, 2, 3, 4);
            int[] got = new int[3];

            world.sendRecv(MPI.slice(all, 2), 1, back, 0, 0, got, 3, MPI.INT, 0, 0);

            assertThat(got).containsExactly(3, 2, 1);
            assertFails(MPI.ERR_BUFFER, () -> world.send(MPI.slice(all, 1), 1, back, 0, 0));
        });
    }

    @Test
    void structsArePaddedSentPackedAndReduced() {
        on(2, (world, rank) -> {
            Particle particle = new Particle();
            Datatype type = particle.getType();
            byte[] two = new byte[2 * particle.getExtent()];
            Particle.Fields second = particle.getData(two, 1);
            second.set(rank + 0.5, rank + 7);
            byte[] packed = new byte[world.packSize(2, type) + 4];
            world.pack(new int[] {rank}, 1, MPI.INT, packed, world.pack(two, 2, type, packed, 0));
            assertThat(List.of(type.getSize(), type.getExtent())).containsExactly(14, 16);

            Status status =
                    world.sendRecv(packed, 22, MPI.PACKED, 1 - rank, 0, new byte[two.length], 2, type, 1 - rank, 0);
            assertThat(List.of(status.getCount(type), status.getElements(type))).containsExactly(MPI.UNDEFINED, 5);
            status.setElements(type, 6);
            assertThat(status.getCount(MPI.BYTE)).isEqualTo(24);
            world.sendRecvReplace(packed, packed.length, MPI.PACKED, 1 - rank, 0, 1 - rank, 0);
            int[] sender = new int[1];
            world.unpack(packed, world.unpack(packed, 0, two, 2, type), sender, 1, MPI.INT);
            assertThat(second.get()).containsExactly(1.5 - rank, 8 - rank);
            assertThat(sender).containsExactly(1 - rank);

            world.allReduce(
                    two,
                    2,
                    type,
                    new Op(
                            new UserFunction() {
                                @Override
                                public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype items) {
                                    for (int at = 0; at < 16 * count; at += 16) {
                                        inOut.putDouble(at, 10 * in.getDouble(at) + inOut.getDouble(at));
                                    }
                                }
                            },
                            false));
            assertThat(second.get()).containsExactly(15.5, 7);
            assertFails(MPI.ERR_TRUNCATE, () -> world.pack(two, 2, type, packed, 5));
            assertFails(MPI.ERR_OP, () -> world.allReduce(two, 2, type, MPI.SUM));
        });
    }

    @Test
    void packedBytesMatchATypedMessageOfAnyLength() {
        on(2, (world, rank) -> {
            for (int count : new int[] {1, 1000, 100_000}) {
                double[] values = IntStream.range(0, count).asDoubleStream().toArray();
                double[] got = new double[count];
                byte[] packed = new byte[8 * count];
                if (rank == 0) {
                    world.send(values, count, MPI.DOUBLE, 1, 0);
                    world.recv(got, count, MPI.DOUBLE, 1, 0);
                } else {
                    world.recv(packed, packed.length, MPI.PACKED, 0, 0);
                    world.send(packed, packed.length, MPI.PACKED, 0, 0);
                    world.unpack(packed, 0, got, count, MPI.DOUBLE);
                }
                assertThat(got).isEqualTo(values);
            }
        });
    }

    @Test
    void theLowestIndexOfAnExtremeWins() {
        on(3, (world, rank) -> {
            ByteBuffer doubles = MPI.newByteBuffer(2 * MPI.DOUBLE_INT.getExtent());
            DoubleInt.Data second = MPI.doubleInt.getData(doubles, 1);
            second.putValue(rank == 0 ? -1.5 : 2.5);
            second.putIndex(10 - rank);
            byte[] shorts = new byte[MPI.SHORT_INT.getExtent()];
            ShortInt.Data only = MPI.shortInt.getData(shorts);
            only.putValue((short) -rank);
            only.putIndex(rank);
            int[] ints = {rank / 2, -rank};

            world.allReduce(doubles, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
            world.allReduce(shorts, 1, MPI.SHORT_INT, MPI.MINLOC);
            world.allReduce(ints, 1, MPI.INT2, MPI.MINLOC);

            assertThat(List.<Number>of(second.getValue(), second.getIndex(), only.getValue(), only.getIndex()))
                    .containsExactly(2.5, 8, (short) -2, 2);
            assertThat(ints).containsExactly(0, -1);
            assertFails(MPI.ERR_OP, () -> world.allReduce(ints, 2, MPI.INT, MPI.MINLOC));
        });
    }

    @Test
    void aLocalReductionCombinesComplexNumbers() throws MPIException {
        double[] inOut = {0, 0, 3, 4};
        double[] in = new double[4];
        DoubleComplex.get(in, 1).putImag(1);

        Comm.reduceLocal(in, inOut, 2, MPI.DOUBLE_COMPLEX, MPI.PROD);

        assertThat(List.of(
                        DoubleComplex.get(inOut, 1).getReal(),
                        DoubleComplex.get(inOut, 1).getImag()))
                .containsExactly(-4.0, 3.0);
    }
}

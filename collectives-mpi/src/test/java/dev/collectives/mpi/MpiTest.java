package dev.collectives.mpi;

import static dev.collectives.mpi.Programs.direct;
import static dev.collectives.mpi.Programs.intsOf;
import static dev.collectives.mpi.Programs.on;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpiTest {
    @Test
    void aProgramStartsAndEndsWithNoContextOfItsOwn() throws MPIException {
        assertThatThrownBy(MPI.COMM_WORLD::getRank)
                .isInstanceOf(MPIException.class)
                .hasMessageContaining("MPI.Init");
        assertThat(MPI.Init(new String[] {"--collectives.timeout=10s", "input.txt"}))
                .containsExactly("input.txt");
        assertThat(MPI.COMM_WORLD.getSize()).isOne();
        assertThatThrownBy(() -> MPI.Init(new String[0])).isInstanceOf(MPIException.class);
        MPI.Finalize();
        assertThat(MPI.isFinalized()).isTrue();
    }

    @Test
    void callsWithARoot() {
        on(3, (world, rank) -> {
            int[] counts = {1, 0, 2, 99};
            int[] offsets = {3, 9, 0};
            char[] text = (rank == 1 ? "abc" : "...").toCharArray();
            world.bcast(MPI.slice(text, 1), 2, MPI.CHAR, 1);
            assertThat(text).endsWith('b', 'c').startsWith(rank == 1 ? 'a' : '.');

            int[] all = rank == 2 ? new int[3] : null;
            world.gather(new int[] {rank + 1}, 1, MPI.INT, all, 1, MPI.INT, 2);
            int[] own = new int[1];
            world.scatter(all, 1, MPI.INT, own, 1, MPI.INT, 2);
            assertThat(own).containsExactly(rank + 1);

            IntBuffer inPlace = rank == 1 ? direct(0, 11, 0) : direct(10 + rank);
            world.iGather(inPlace, 1, MPI.INT, 1).waitFor();
            assertThat(intsOf(inPlace)).isEqualTo(rank == 1 ? new int[] {10, 11, 12} : new int[] {10 + rank});
            inPlace = rank == 0 ? direct(5, 6, 7) : direct(0);
            world.iScatter(inPlace, 1, MPI.INT, 0).waitFor();
            assertThat(inPlace.get(0)).isEqualTo(5 + rank);

            int[] blocks = {-1, -1, -1, 7};
            int[] mine = {rank, rank};
            if (rank == 0) {
                world.gatherv(blocks, counts, offsets, MPI.INT, 0);
                assertThat(blocks).containsExactly(2, 2, -1, 7);
                blocks[1] = 8;
                world.scatterv(blocks, counts, offsets, MPI.INT, 0);
            } else {
                world.gatherv(mine, counts[rank], MPI.INT, 0);
                world.scatterv(mine, counts[rank], MPI.INT, 0);
                assertThat(mine).containsExactly(rank, rank == 2 ? 8 : 1);
            }
            world.gatherv(mine, counts[rank], MPI.INT, rank == 1 ? blocks : null, counts, offsets, MPI.INT, 1);
            int[] back = new int[2];
            world.scatterv(rank == 1 ? blocks : null, counts, offsets, MPI.INT, back, counts[rank], MPI.INT, 1);
            assertThat(Arrays.copyOf(back, counts[rank])).isEqualTo(Arrays.copyOf(mine, counts[rank]));
        });
    }

    @Test
    void exchanges() {
        on(2, (world, rank) -> {
            int[] all = new int[2];
            world.allGather(new int[] {rank + 1}, 1, MPI.INT, all, 1, MPI.INT);
            assertThat(all).containsExactly(1, 2);
            IntBuffer inPlace = rank == 0 ? direct(3, 0) : direct(0, 4);
            world.iAllGather(inPlace, 1, MPI.INT).waitFor();
            assertThat(intsOf(inPlace)).containsExactly(3, 4);

            int[] uneven = {rank, rank, rank};
            world.allGatherv(uneven, new int[] {1, 2}, new int[] {2, 0}, MPI.INT);
            assertThat(uneven).containsExactly(1, 1, 0);
            world.allGatherv(
                    new int[] {5 + rank, 7}, rank + 1, MPI.INT, uneven, new int[] {1, 2}, new int[] {0, 1}, MPI.INT);
            assertThat(uneven).containsExactly(5, 6, 7);
            world.allToAll(new int[] {rank, 10 + rank}, 1, MPI.INT, all, 1, MPI.INT);
            assertThat(all).containsExactly(10 * rank, 10 * rank + 1);
            world.allToAllv(
                    new int[] {rank, 10 + rank},
                    new int[] {1, 1},
                    new int[] {1, 0},
                    MPI.INT,
                    all,
                    new int[] {1, 1},
                    new int[] {0, 1},
                    MPI.INT);
            assertThat(all).containsExactly(10 - 10 * rank, 11 - 10 * rank);
        });
    }

    /** Each rank sends one column of its matrix to every rank, and receives the columns as rows. */
    @Test
    void blocksOfTheirOwnTypesTransposeAMatrix() {
        on(2, (world, rank) -> {
            Datatype column = Datatype.createVector(2, 1, 2, MPI.INT);
            IntBuffer rows = direct(-1, -1, -1, -1, -1);

            world.allToAllw(
                    direct(10 * rank, 10 * rank + 1, 10 * rank + 2, 10 * rank + 3),
                    new int[] {1, 1},
                    new int[] {0, 4},
                    new Datatype[] {column, column},
                    rows,
                    new int[] {2, 1},
                    new int[] {12, 0},
                    new Datatype[] {MPI.INT, Datatype.createContiguous(2, MPI.INT)});

            assertThat(intsOf(rows)).containsExactly(10 + rank, 12 + rank, -1, rank, 2 + rank);
        });
    }

    @Test
    void oneBlockMayGoToSeveralRanksButNotComeFromSeveral() {
        on(3, (world, rank) -> {
            Datatype[] types = {MPI.INT, MPI.DOUBLE, MPI.INT};
            int[] counts = {1, 0, 1};
            Datatype[] own = {types[rank], types[rank], types[rank]};
            int[] ownCounts = {counts[rank], counts[rank], counts[rank]};
            IntBuffer all = direct(0, 0);

            world.iAllToAllw(direct(7 + rank), ownCounts, new int[3], own, all, counts, new int[] {4, 99, 0}, types)
                    .waitFor();

            assertThat(intsOf(all)).containsExactly(9, 7);
            for (int[] offsets : new int[][] {{0, 0, 0}, {0, 0, 2}, {0, 0, 8}, {0, 0, 12}, {-4, 0, 0}, {0, 0}}) {
                assertThatThrownBy(() ->
                                world.allToAllw(direct(1), ownCounts, new int[3], own, all, counts, offsets, types))
                        .as(Arrays.toString(offsets))
                        .isInstanceOf(MPIException.class);
            }
        });
    }

    @Test
    void blocksOfTheirOwnTypesMayBeInArrays() {
        on(2, (world, rank) -> {
            int[] ones = {1, 1};
            int[] numbers = new int[2];
            Datatype[] ints = {MPI.INT, MPI.INT};
            boolean[] flags = new boolean[2];
            Datatype[] booleans = {MPI.BOOLEAN, MPI.BOOLEAN};

            world.allToAllw(
                    new int[] {rank, 10 + rank}, ones, new int[] {0, 4}, ints, numbers, ones, new int[] {4, 0}, ints);
            world.allToAllw(
                    new boolean[] {rank == 1}, ones, new int[2], booleans, flags, ones, new int[] {0, 1}, booleans);

            assertThat(numbers).containsExactly(10 * rank + 1, 10 * rank);
            assertThat(flags).containsExactly(false, true);
        });
    }

    @Test
    void whatIsSentMayLieBetweenTheBlocksThatAreReceived() {
        on(2, (world, rank) -> {
            int[] ones = {1, 1};
            int[] ends = {0, 3};
            int[] middle = {1, 2};
            CartComm line = world.createCart(new int[] {2}, new boolean[] {false}, false);
            int[] cells = {-1, 10 * rank + 1, 10 * rank + 2, -1};

            line.neighborAllToAllv(cells, ones, middle, MPI.INT, cells, ones, ends, MPI.INT);
            assertThat(cells).isEqualTo(rank == 0 ? new int[] {-1, 1, 2, 11} : new int[] {2, 11, 12, -1});
            line.neighborAllGatherv(MPI.slice(cells, 2), 1, MPI.INT, cells, ones, ends, MPI.INT);
            assertThat(cells).isEqualTo(rank == 0 ? new int[] {-1, 1, 2, 12} : new int[] {2, 11, 12, -1});
            world.allToAllv(cells, ones, middle, MPI.INT, cells, ones, ends, MPI.INT);
            assertThat(cells).startsWith(1 + rank).endsWith(11 + rank);
            world.allGatherv(MPI.slice(cells, 1), 1, MPI.INT, cells, ones, ends, MPI.INT);
            assertThat(cells).startsWith(1).endsWith(11);
            world.gatherv(MPI.slice(cells, 2), 1, MPI.INT, cells, ones, ends, MPI.INT, 0);
            world.scatterv(cells, ones, ends, MPI.INT, MPI.slice(cells, 1), 1, MPI.INT, 0);
            assertThat(cells[1]).isEqualTo(10 * rank + 2);

            assertThatThrownBy(
                            () -> world.allToAllv(cells, ones, middle, MPI.INT, cells, ones, new int[] {0, 2}, MPI.INT))
                    .hasMessageContaining("overlap");
        });
    }

    @Test
    void manyItemsOfAVectorTypeAreExchanged() {
        on(2, (world, rank) -> {
            int items = 100_000;
            Datatype outerTwo = Datatype.createVector(2, 1, 2, MPI.INT);
            int[] sent = IntStream.range(0, 3 * items).map(i -> i + rank).toArray();
            int[] received = new int[3 * items];

            world.sendRecv(sent, items, outerTwo, 1 - rank, 0, received, items, outerTwo, 1 - rank, 0);

            assertThat(received)
                    .isEqualTo(IntStream.range(0, 3 * items)
                            .map(i -> i % 3 == 1 ? 0 : i + 1 - rank)
                            .toArray());
        });
    }

    @Test
    void reductions() {
        on(3, (world, rank) -> {
            double[] sum = {rank + 1};
            world.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
            assertThat(sum).containsExactly(6);
            boolean[] flags = {rank == 1, false};
            world.reduce(flags, 2, MPI.BOOLEAN, MPI.LOR, 0);
            assertThat(flags).containsExactly(rank < 2, false);
            int[] result = new int[2];
            world.reduce(new int[] {rank}, rank == 1 ? result : null, 1, MPI.INT, MPI.MAX, 1);
            assertThat(result[0]).isEqualTo(rank == 1 ? 2 : 0);
            world.scan(new int[] {rank + 1}, result, 1, MPI.INT, MPI.PROD);
            assertThat(result[0]).isEqualTo(List.of(1, 2, 6).get(rank));
            IntBuffer before = direct(rank + 1);
            world.iExScan(before, 1, MPI.INT, MPI.SUM).waitFor();
            assertThat(before.get(0)).isEqualTo(List.of(0, 1, 3).get(rank));

            int[] parts = {1, 2, 3};
            world.reduceScatterBlock(parts, result, 1, MPI.INT, MPI.SUM);
            assertThat(result[0]).isEqualTo(3 * (rank + 1));
            world.reduceScatter(parts, result, new int[] {0, 2, 1}, MPI.INT, MPI.SUM);
            assertThat(result[0]).isEqualTo(List.of(3, 3, 9).get(rank));
            int[] copy = parts.clone();
            world.reduceScatterBlock(copy, 1, MPI.INT, MPI.SUM);
            assertThat(copy[0]).isEqualTo(3 * (rank + 1));
            world.reduceScatter(parts, new int[] {0, 2, 1}, MPI.INT, MPI.SUM);
            assertThat(parts[0]).isEqualTo(List.of(1, 3, 9).get(rank));
        });
    }

    /** Composes affine maps {@code x -> ax + b}, which do not commute. */
    private static final class Composition extends UserFunction {
        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {
            long[] first = (long[]) in;
            long[] then = (long[]) inOut;
            for (int i = 0; i < 2 * count; i += 2) {
                then[i + 1] += then[i] * first[i + 1];
                then[i] *= first[i];
            }
        }
    }

    @Test
    void aUserFunctionGetsWholeItemsInRankOrder() {
        on(3, (world, rank) -> {
            long[] maps = IntStream.range(0, 100_002)
                    .mapToLong(i -> i % 2 == 0 ? 10 : rank + 1)
                    .toArray();
            world.allReduce(
                    maps, maps.length / 2, Datatype.createContiguous(2, MPI.LONG), new Op(new Composition(), false));

            assertThat(LongStream.of(maps).distinct()).containsExactly(1000L, 123L);
        });
    }

    @Test
    void messagesCarryColumnsAndReportWhatTheyMatched() {
        on(3, (world, rank) -> {
            Datatype column = Datatype.createVector(3, 1, 3, MPI.INT);
            if (rank > 0) {
                world.send(MPI.slice(IntStream.range(0, 9).toArray(), rank), 1, column, 0, 10 * rank);
            } else {
                IntBuffer[] columns = {MPI.newIntBuffer(4), MPI.newIntBuffer(4)};
                Request[] requests = {
                    world.iRecv(columns[0], 4, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG),
                    world.iRecv(columns[1], 4, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG)
                };
                for (int i = 0; i < 2; i++) {
                    Status status = Request.waitAnyStatus(requests);
                    int from = status.getSource();
                    assertThat(List.of(status.getTag(), status.getCount(MPI.INT), status.getCount(column)))
                            .containsExactly(10 * from, 3, 1);
                    assertThat(intsOf(columns[status.getIndex()])).containsExactly(from, from + 3, from + 6, 0);
                }
                assertThat(Request.waitAny(requests)).isEqualTo(MPI.UNDEFINED);
            }
            int[] nested = IntStream.range(0, 9).map(i -> rank).toArray();
            world.bcast(nested, 1, Datatype.createVector(2, 1, 2, Datatype.createVector(2, 1, 2, MPI.INT)), 2);
            assertThat(nested).containsExactly(2, rank, 2, rank, rank, rank, 2, rank, 2);
            assertThatThrownBy(() -> world.send(new int[1], 1, MPI.DOUBLE, 0, 0))
                    .isInstanceOf(MPIException.class)
                    .hasMessageContaining("int[]");
            assertThatThrownBy(() -> world.send(new int[6], 1, column, 0, 0))
                    .isInstanceOf(MPIException.class)
                    .hasMessageContaining("do not fit");
        });
    }

    @Test
    void aGridOfSomeOfTheRanks() {
        on(5, (world, rank) -> {
            Intracomm odd = world.dup().split(rank % 2 == 1 ? 0 : MPI.UNDEFINED, -rank);
            assertThat(odd.isNull() ? -1 : odd.getRank())
                    .isEqualTo(List.of(-1, 1, -1, 0, -1).get(rank));
            CartComm grid = world.createCart(new int[] {2, 2}, new boolean[] {false, true}, true);
            assertThat(grid.isNull()).isEqualTo(rank == 4);
            if (rank < 4) {
                ShiftParms down = grid.shift(0, 1);
                int[] value = {rank};
                Status status = grid.sendRecvReplace(value, 1, MPI.INT, down.getRankDest(), 0, down.getRankSource(), 0);
                assertThat(List.of(status.getSource(), value[0]))
                        .containsExactly(rank < 2 ? MPI.PROC_NULL : rank - 2, rank % 2);
                int[] around = {-1, -1, -1, -1};
                grid.neighborAllGather(new int[] {rank}, 1, MPI.INT, around, 1, MPI.INT);
                assertThat(around)
                        .containsExactly(rank < 2 ? -1 : rank - 2, rank < 2 ? rank + 2 : -1, rank ^ 1, rank ^ 1);
                CartParms row = grid.sub(new boolean[] {false, true}).getTopo();
                assertThat(List.of(row.getDimCount(), row.getCoord(0), row.getPeriod(0)))
                        .isEqualTo(List.of(1, rank % 2, true));
                grid.free();
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"6,0 0,3 2", "7,0 0,7 1", "72,0 0,9 8", "12,0 3 0,2 3 2"})
    void dimensionsAreAsEqualAsCanBe(int ranks, String given, String expected) throws MPIException {
        int[] dims = Stream.of(given.split(" ")).mapToInt(Integer::parseInt).toArray();
        CartComm.createDims(ranks, dims);

        assertThat(IntStream.of(dims).mapToObj(String::valueOf)).containsExactly(expected.split(" "));
    }

    @Test
    void aFreedTypeIsRefusedButTypesDerivedFromItStayValid() {
        on(1, (world, _) -> {
            Datatype inner = Datatype.createVector(2, 1, 2, MPI.INT);
            Datatype outer = Datatype.createContiguous(2, inner);
            inner.free();
            world.bcast(new int[6], 1, outer, 0);
            assertThatThrownBy(() -> world.bcast(new int[6], 1, inner, 0))
                    .isInstanceOf(MPIException.class)
                    .hasMessageContaining("freed");
            assertThatThrownBy(() -> world.split(Integer.MAX_VALUE, 0))
                    .isInstanceOf(MPIException.class)
                    .hasMessageContaining("must be below");
        });
    }

    @Test
    void anInterruptEndsTheWaitForAny() {
        on(1, (world, _) -> {
            Request never = world.dup().iRecv(direct(0), 1, MPI.INT, 0, 0);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> Request.waitAny(new Request[] {never})).isInstanceOf(MPIException.class);
            assertThat(Thread.interrupted()).isTrue();
        });
    }

    @Test
    void aCountOfZeroHasNoTypeInACollective() {
        on(2, (world, rank) -> {
            Datatype type = rank == 0 ? MPI.INT : MPI.DOUBLE;
            world.bcast(new float[1], 0, type, 0);
            world.allToAll(new int[0], 0, type, new long[0], 0, MPI.LONG);
            world.allReduce(new int[0], 0, type, MPI.SUM);
            Op unused = new Op(new UserFunction() {}, true);
            Datatype hollow = Datatype.createContiguous(0, type);
            world.allReduce(new int[0], 0, Datatype.createVector(2, 1, 2, type), unused);
            world.reduceScatter(new byte[0], new int[] {1, 2}, hollow, unused);

            int[] all = new int[1];
            world.gatherv(new int[] {7}, 1 - rank, type, all, new int[] {1, 0}, new int[2], MPI.INT, 1);
            assertThat(all).containsExactly(7 * rank);

            int[] none = {0, 0};
            int[] fromFirst = {1, 0};
            Datatype[] types = {MPI.INT, null};
            world.allToAllw(
                    rank == 0 ? new int[] {5} : null,
                    rank == 0 ? new int[] {1, 1} : none,
                    none,
                    rank == 0 ? new Datatype[] {MPI.INT, MPI.INT} : new Datatype[2],
                    all,
                    fromFirst,
                    none,
                    types);
            assertThat(all).containsExactly(5);
        });
    }

    @Test
    void aMessageOfCountZeroHasNoType() {
        on(2, (world, rank) -> {
            if (rank == 0) {
                world.send(new int[1], 0, MPI.BYTE, 1, 0);
            } else {
                assertThat(world.recv(new double[8], 8, MPI.DOUBLE, 0, 0).getCount(MPI.DOUBLE))
                        .isZero();
            }
        });
    }
}

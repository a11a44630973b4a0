package dev.collectives.mpi;

import static dev.collectives.mpi.Programs.assertFails;
import static dev.collectives.mpi.Programs.committed;
import static dev.collectives.mpi.Programs.direct;
import static dev.collectives.mpi.Programs.intsOf;
import static dev.collectives.mpi.Programs.on;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileTest {
    private static final int CREATE = MPI.MODE_CREATE | MPI.MODE_RDWR;

    @TempDir
    Path folder;

    private String name() {
        return folder.resolve("données.bin").toString();
    }

    private int[] content(ByteOrder order) throws IOException {
        return intsOf(ByteBuffer.wrap(Files.readAllBytes(Path.of(name())))
                .order(order)
                .asIntBuffer());
    }

    /** Gives each rank one block of ints in each period. */
    private static void interleave(File file, int rank, int block, int period) throws MPIException {
        Datatype own = committed(Datatype.createResized(Datatype.createContiguous(block, MPI.INT), 0, 4 * period));
        file.setView(4L * block * rank, MPI.INT, own, "native");
        own.free();
    }

    /** The longest takes two rounds, and has pieces that span two chunks. */
    @ParameterizedTest
    @CsvSource({"2,6,1000,true", "2,6,1000,false", "3,11,500,true", "7,21,160001,true"})
    void interleavedViewsFillTheirPlacesAndLeaveTheGaps(int block, int period, int blocks, boolean collective)
            throws IOException {
        byte[] before = new byte[4 * period * blocks];
        Arrays.fill(before, (byte) -1);
        Files.write(Path.of(name()), before);
        on(3, (world, rank) -> {
            File file = new File(world, name(), CREATE);
            interleave(file, rank, block, period);
            int count = block * blocks;
            int[] places = IntStream.range(0, count)
                    .map(i -> i / block * period + rank * block + i % block)
                    .toArray();
            int[] back = new int[count + 50];

            Status written = collective ? file.writeAll(places, count, MPI.INT) : file.write(places, count, MPI.INT);
            file.sync();
            Status read = collective
                    ? file.readAtAll(1, back, back.length, MPI.INT)
                    : file.readAt(1, back, back.length, MPI.INT);

            assertThat(List.of(written.getCount(MPI.INT), read.getCount(MPI.INT) + 1, (int) file.getPosition()))
                    .containsOnly(count);
            assertThat(Arrays.equals(back, 0, count - 1, places, 1, count)).isTrue();
            file.seek(-1, MPI.SEEK_END);
            assertThat(file.getByteOffset(file.getPosition())).isEqualTo(4L * places[count - 1]);
            file.close();
        });
        int[] all = content(ByteOrder.nativeOrder());
        assertThat(all).hasSize(period * blocks);
        assertThat(IntStream.range(0, all.length)
                        .filter(i -> all[i] != (i % period < 3 * block ? i : -1))
                        .findFirst())
                .isEmpty();
    }

    @Test
    void aCollectiveThatDoesNotBlockLetsItsRankGoOn() throws IOException {
        on(2, (world, rank) -> {
            File file = new File(world, name(), CREATE);
            interleave(file, rank, 1, 2);
            if (rank == 1) {
                world.recv(null, 0, MPI.INT, 0, 0);
            }
            Request first = file.iWriteAll(direct(rank, 2 + rank), 2, MPI.INT);
            file.iWrite(direct(4 + rank), 1, MPI.INT).waitFor();
            if (rank == 0) {
                world.send(null, 0, MPI.INT, 1, 0);
            }
            int[] last = {-1, 6 + rank};
            file.writeAllBegin(last, 1, committed(Datatype.createIndexed(new int[] {1}, new int[] {1}, MPI.INT)));
            assertFails(MPI.ERR_OTHER, () -> file.readAllEnd(last));
            file.writeAllEnd(last);
            assertThat(first.waitStatus().getCount(MPI.INT)).isEqualTo(2);
            file.close();
        });
        assertThat(content(ByteOrder.nativeOrder())).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    }

    @Test
    void theSharedPointerGivesEachPlaceToOneRank() throws IOException {
        on(3, (world, rank) -> {
            File file = new File(world, name(), CREATE);
            file.setView(0, MPI.INT, MPI.INT, "external32");
            file.setAtomicity(true);
            for (int i = 0; i < 20; i++) {
                file.writeShared(new int[] {20 * rank + i}, 1, MPI.INT);
            }
            file.writeOrdered(new int[] {-rank, -rank}, rank, MPI.INT);
            assertThat(file.getPositionShared()).isEqualTo(63);
            file.seekShared(-3, MPI.SEEK_CUR);
            int[] own = new int[1];
            file.readOrdered(own, 1, MPI.INT);
            assertThat(own).containsExactly(rank == 0 ? -1 : -2);
            file.close();
        });
        int[] all = content(ByteOrder.BIG_ENDIAN);
        assertThat(Arrays.copyOf(all, 60))
                .containsExactlyInAnyOrder(IntStream.range(0, 60).toArray());
        assertThat(all).endsWith(-1, -2, -2);
        assertThat(folder.toFile().list()).hasSize(1);
    }

    @Test
    void ranksThatSeeDifferentSizesShareOneEnd() {
        on(2, (world, rank) -> {
            Path own = Files.write(folder.resolve("copy" + rank), new byte[4 + rank]);
            File file = new File(world, own.toString(), MPI.MODE_RDONLY | MPI.MODE_APPEND);
            assertThat(file.getPositionShared()).isEqualTo(4);
            file.seekShared(-1, MPI.SEEK_END);
            assertThat(file.getPositionShared()).isEqualTo(3);
            file.close();
        });
    }

    @Test
    void sizesAndModes() {
        on(2, (world, _) -> {
            File file = new File(world, name(), CREATE | MPI.MODE_EXCL);
            file.setSize(10);
            file.preallocate(4);
            assertThat(file.getSize()).isEqualTo(10);
            file.setSize(3);
            file.preallocate(8);
            file.close();

            File again = new File(world, name(), MPI.MODE_RDONLY | MPI.MODE_APPEND | MPI.MODE_DELETE_ON_CLOSE);
            assertThat(List.of(again.getPosition(), again.getPositionShared())).containsOnly(8L);
            assertFails(MPI.ERR_READ_ONLY, () -> again.write(new int[1], 1, MPI.INT));
            assertFails(MPI.ERR_FILE_EXISTS, () -> new File(world, name(), CREATE | MPI.MODE_EXCL));
            again.close();

            assertFails(MPI.ERR_FILE, again::getSize);
            assertThat(assertFails(MPI.ERR_NO_SUCH_FILE, () -> new File(world, name(), MPI.MODE_RDONLY)))
                    .contains(name());
            assertFails(MPI.ERR_NO_SUCH_FILE, () -> File.delete(name()));
            assertFails(MPI.ERR_BAD_FILE, () -> new File(world, folder.toString(), MPI.MODE_RDONLY));
            assertFails(MPI.ERR_AMODE, () -> new File(world, name(), MPI.MODE_RDONLY | MPI.MODE_CREATE));
        });
    }

    @Test
    void anErrorOnOneRankFailsTheCallOnAll() {
        on(3, (world, rank) -> {
            // The device takes no write, and only the last rank has any.
            File file = new File(world, "/dev/full", MPI.MODE_WRONLY);
            assertThat(assertFails(MPI.ERR_NO_SPACE, () -> file.writeAll(new int[1], rank / 2, MPI.INT)))
                    .contains("/dev/full", "rank 2");
            assertFails(MPI.ERR_ARG, () -> file.writeAtAll(1 - rank, new int[1], 1, MPI.INT));
            assertFails(MPI.ERR_COUNT, () -> file.writeOrdered(new int[1], -rank, MPI.INT));
            assertFails(MPI.ERR_ARG, () -> file.setSize(-rank));
            interleave(file, rank, 1, 3);
            assertFails(
                    MPI.ERR_NO_SPACE,
                    () -> file.iWriteAll(direct(1, 2), 2, MPI.INT).waitFor());
            assertFails(MPI.ERR_NO_SPACE, () -> file.write(new int[1], 1, MPI.INT));
            assertFails(
                    MPI.ERR_TYPE,
                    () -> file.setView(
                            0,
                            MPI.INT,
                            rank == 1 ? committed(Datatype.createVector(2, 1, 0, MPI.INT)) : MPI.INT,
                            "native"));
            assertFails(MPI.ERR_UNSUPPORTED_DATAREP, () -> file.setView(0, MPI.INT, MPI.INT, "ebcdic"));
            file.close();
            assertFails(MPI.ERR_NO_SUCH_FILE, () -> new File(world, rank == 2 ? name() : "/dev/full", MPI.MODE_WRONLY));
        });
    }
}

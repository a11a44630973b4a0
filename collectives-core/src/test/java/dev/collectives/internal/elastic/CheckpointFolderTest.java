package dev.collectives.internal.elastic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointFolderTest {
    /** Every release must open this file, so it never changes. */
    private static final Path VERSION_1 =
            Path.of("src/test/resources/checkpoints/version-1/commit-000000000042.checkpoint");

    private static final double[] STATE = {1.5, -2, 1e300};

    @TempDir
    Path path;

    private CheckpointFolder folder() {
        return new CheckpointFolder(path, "double[]", 1000);
    }

    @Test
    void aFileOfVersionOneOpensAndIsWhatThisReleaseWrites() throws IOException {
        Files.copy(VERSION_1, path.resolve(VERSION_1.getFileName()));

        assertThat(folder().open()).hasValue(42);
        assertThat(PrimitiveArrays.decodeNumbers(folder().load(), double[].class))
                .isEqualTo(STATE);
        folder().save(43, PrimitiveArrays.encodeNumbers(STATE));
        assertThat(path.resolve("commit-000000000043.checkpoint")).hasSameBinaryContentAs(VERSION_1);
    }

    @Test
    void everyChangedBitAndEveryOtherLengthIsDamage() throws IOException {
        byte[] whole = Files.readAllBytes(VERSION_1);
        for (int bit = 0; bit < whole.length * Byte.SIZE; bit++) {
            byte[] changed = whole.clone();
            changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            byte[] resized = Arrays.copyOf(whole, bit == whole.length ? 0 : bit);

            assertThatThrownBy(() -> Checkpoint.decode(changed)).isInstanceOf(Checkpoint.DamagedException.class);
            assertThatThrownBy(() -> Checkpoint.decode(resized)).isInstanceOf(Checkpoint.DamagedException.class);
        }
    }

    @Test
    void aLaterVersionStopsTheRunAndDoesNotFallBack() throws IOException {
        folder().save(1, new byte[8]);
        ByteBuffer later = ByteBuffer.wrap(Files.readAllBytes(VERSION_1)).putInt(8, 2);
        CRC32C checksum = new CRC32C();
        checksum.update(later.array(), 0, later.capacity() - 4);
        Files.write(
                path.resolve(VERSION_1.getFileName()),
                later.putInt(later.capacity() - 4, (int) checksum.getValue()).array());

        assertThatThrownBy(folder()::load).hasMessageContainingAll("commit-000000000042", "format version 2");
    }

    @Test
    void aFileBeyondTheLimitIsRefusedUnread() throws IOException {
        try (RandomAccessFile huge =
                new RandomAccessFile(path.resolve(VERSION_1.getFileName()).toFile(), "rw")) {
            huge.setLength(1L << 36);
        }

        assertThatThrownBy(folder()::load).hasMessageContaining("collectives.limits.object-size allows 1000");
    }

    @Test
    void aSaveRemovesWhatAKilledRankLeftButNoFileOfTheUser() throws IOException {
        Path partial = Files.createFile(path.resolve("commit-000000000001." + UUID.randomUUID() + ".partial"));
        Path notes = Files.createFile(path.resolve("commit-000000000001.checkpoint.bak"));
        assertThat(folder().open()).isEmpty();

        for (int commit = 2; commit < 6; commit++) {
            folder().save(commit, new byte[8]);
        }

        assertThat(partial).doesNotExist();
        assertThat(notes).exists();
    }
}

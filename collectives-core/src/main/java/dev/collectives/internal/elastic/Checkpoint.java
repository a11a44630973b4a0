package dev.collectives.internal.elastic;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The content of a checkpoint file. docs/checkpoints.md has the layout. Every version begins with the magic text and its
 * number, and ends with the checksum, so that a damaged number is not mistaken for a later version.
 *
 * @param type the state's type, as {@link StateCodec#typeName} gives it
 */
@SuppressWarnings("ArrayRecordComponent") // Checkpoints are never compared.
record Checkpoint(String type, byte[] state) {
    /** The most bytes that a file has besides the state. A class's name has at most 65,535. */
    static final int MAX_OVERHEAD_BYTES = 66 << 10;

    private static final byte[] MAGIC = "COLLCKPT".getBytes(US_ASCII);
    private static final int VERSION = 1;
    private static final int FIXED_BYTES = MAGIC.length + 3 * Integer.BYTES;

    /** The JDK copies what is written into native memory of the same size, which the thread then keeps. */
    private static final int WRITE_BYTES = 1 << 20;

    /** Says that a file is not as it was written. */
    static final class DamagedException extends IOException {
        private static final long serialVersionUID = 1;

        DamagedException(String message) {
            super(message);
        }
    }

    /** Throws a plain {@link IOException} for a whole file of a later version. */
    static Checkpoint decode(byte[] file) throws IOException {
        if (file.length < FIXED_BYTES || !Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            throw new DamagedException("it does not begin as a checkpoint does");
        }
        int end = file.length - Integer.BYTES;
        CRC32C checksum = new CRC32C();
        checksum.update(file, 0, end);
        ByteBuffer in = ByteBuffer.wrap(file).position(MAGIC.length);
        if (in.getInt(end) != (int) checksum.getValue()) {
            throw new DamagedException("its checksum is wrong");
        }
        int version = in.getInt();
        if (version != VERSION) {
            throw new IOException(
                    "it has format version %d, and this release reads only %d. Use the release that wrote it"
                            .formatted(version, VERSION));
        }
        int typeBytes = in.getInt();
        if (typeBytes < 0 || typeBytes > end - in.position()) {
            throw new DamagedException("its header is wrong");
        }
        return new Checkpoint(
                new String(file, in.position(), typeBytes, UTF_8),
                Arrays.copyOfRange(file, in.position() + typeBytes, end));
    }

    void write(WritableByteChannel out) throws IOException {
        byte[] name = type.getBytes(UTF_8);
        byte[] header = ByteBuffer.allocate(FIXED_BYTES - Integer.BYTES + name.length)
                .put(MAGIC)
                .putInt(VERSION)
                .putInt(name.length)
                .put(name)
                .array();
        CRC32C checksum = new CRC32C();
        checksum.update(header);
        checksum.update(state);
        write(header, out);
        write(state, out);
        write(
                ByteBuffer.allocate(Integer.BYTES)
                        .putInt((int) checksum.getValue())
                        .array(),
                out);
    }

    private static void write(byte[] bytes, WritableByteChannel out) throws IOException {
        for (int done = 0; done < bytes.length; ) {
            done += out.write(ByteBuffer.wrap(bytes, done, Math.min(WRITE_BYTES, bytes.length - done)));
        }
    }
}

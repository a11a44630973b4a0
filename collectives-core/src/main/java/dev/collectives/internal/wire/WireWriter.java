package dev.collectives.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes big-endian numbers, and byte strings and lists that start with their length. */
public final class WireWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    public WireWriter int32(int value) {
        out.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
        return this;
    }

    public WireWriter int64(long value) {
        out.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
        return this;
    }

    public WireWriter uuid(UUID value) {
        return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
    }

    @SuppressWarnings("EnumOrdinal")
    public WireWriter constant(Enum<?> value) {
        return int32(value.ordinal());
    }

    public WireWriter flag(boolean value) {
        out.write(value ? 1 : 0);
        return this;
    }

    public WireWriter bytes(byte[] value) {
        return int32(value.length).raw(value);
    }

    /** Writes the bytes without their length. */
    public WireWriter raw(byte[] value) {
        out.writeBytes(value);
        return this;
    }

    public WireWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public <T> WireWriter list(Collection<T> items, Consumer<T> writeItem) {
        int32(items.size());
        items.forEach(writeItem);
        return this;
    }

    public byte[] toBytes() {
        return out.toByteArray();
    }
}

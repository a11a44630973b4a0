package dev.collectives.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** Reads what {@link WireWriter} wrote. It checks every length, and throws {@link WireException} for bad bytes. */
public final class WireReader {
    private final ByteBuffer in;

    public WireReader(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    public int int32() {
        require(Integer.BYTES);
        return in.getInt();
    }

    public long int64() {
        require(Long.BYTES);
        return in.getLong();
    }

    public UUID uuid() {
        return new UUID(int64(), int64());
    }

    public <E extends Enum<E>> E constant(Class<E> type) {
        int ordinal = int32();
        E[] constants = type.getEnumConstants();
        if (ordinal < 0 || ordinal >= constants.length) {
            throw new WireException("There is no " + type.getSimpleName() + " " + ordinal);
        }
        return constants[ordinal];
    }

    public boolean flag() {
        require(1);
        return in.get() != 0;
    }

    public byte[] bytes() {
        byte[] value = new byte[require(int32())];
        in.get(value);
        return value;
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public <T> List<T> list(Supplier<T> readItem) {
        List<T> items = new ArrayList<>();
        // The list grows as items are read, so a false count allocates no memory.
        for (int left = require(int32()); left > 0; left--) {
            items.add(readItem.get());
        }
        return List.copyOf(items);
    }

    public <K, V> Map<K, V> map(Supplier<K> readKey, Supplier<V> readValue) {
        Map<K, V> map = new HashMap<>();
        list(() -> Map.entry(readKey.get(), readValue.get()))
                .forEach(entry -> map.put(entry.getKey(), entry.getValue()));
        return map;
    }

    /** Returns all the bytes that have not been read. */
    public byte[] rest() {
        byte[] rest = new byte[in.remaining()];
        in.get(rest);
        return rest;
    }

    private int require(int bytes) {
        if (bytes < 0 || bytes > in.remaining()) {
            throw new WireException("A message is cut short: it needs %d more bytes and has %d"
                    .formatted(Integer.toUnsignedLong(bytes), in.remaining()));
        }
        return bytes;
    }
}

package dev.collectives.mpi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Describes a C struct, for items in a {@link ByteBuffer} or a {@code byte[]}. A subclass adds its fields, and keeps the offset that
 * each call returns. Fields follow each other without padding, unless {@link #setOffset} leaves some. None can be added once
 * the type is in use.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // Open MPI's signatures are so.
public abstract class Struct {
    private final List<Field> fields = new ArrayList<>();
    private final Map<Integer, Field> byOffset = new HashMap<>();
    private int extent;
    private @Nullable Datatype type;

    private record Field(int offset, int length, Datatype type, int itemBytes) {}

    public Struct() {}

    /** Returns the bytes from one item to the next, which include the padding that the fields' alignment asks for. */
    public final int getExtent() throws MPIException {
        getType();
        return extent;
    }

    /** Returns the datatype, which is committed. */
    public final Datatype getType() throws MPIException {
        if (type == null) {
            Datatype created = Datatype.createStruct(
                    fields.stream().mapToInt(Field::length).toArray(),
                    fields.stream().mapToInt(Field::offset).toArray(),
                    fields.stream().map(Field::type).toArray(Datatype[]::new));
            created.commit();
            extent = created.getExtent();
            type = created;
        }
        return type;
    }

    protected abstract Data newData();

    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    /** Returns the accessor of one item. The buffer must be in this machine's byte order. */
    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return dataAt(buffer, Math.multiplyExact(index, getExtent()));
    }

    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(array, 0);
    }

    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(MPI.slice(array, 0), index);
    }

    /** Sets where the next field starts. */
    public final Struct setOffset(int offset) {
        requireUnused();
        if (offset < extent) {
            throw new IllegalArgumentException(
                    "The fields so far end at %d, so the next cannot start at %d".formatted(extent, offset));
        }
        extent = offset;
        return this;
    }

    public final int addByte() {
        return addByte(1);
    }

    public final int addByte(int length) {
        return add(MPI.BYTE, length);
    }

    public final int addChar() {
        return addChar(1);
    }

    public final int addChar(int length) {
        return add(MPI.CHAR, length);
    }

    public final int addShort() {
        return addShort(1);
    }

    public final int addShort(int length) {
        return add(MPI.SHORT, length);
    }

    public final int addInt() {
        return addInt(1);
    }

    public final int addInt(int length) {
        return add(MPI.INT, length);
    }

    public final int addLong() {
        return addLong(1);
    }

    public final int addLong(int length) {
        return add(MPI.LONG, length);
    }

    public final int addFloat() {
        return addFloat(1);
    }

    public final int addFloat(int length) {
        return add(MPI.FLOAT, length);
    }

    public final int addDouble() {
        return addDouble(1);
    }

    public final int addDouble(int length) {
        return add(MPI.DOUBLE, length);
    }

    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    public final int addStruct(Struct struct, int length) throws MPIException {
        return addData(struct.getType(), length);
    }

    public final int addData(Datatype fieldType) throws MPIException {
        return addData(fieldType, 1);
    }

    public final int addData(Datatype fieldType, int length) throws MPIException {
        MPIException.wrap(fieldType::map);
        return add(fieldType, length);
    }

    private int add(Datatype fieldType, int length) {
        requireUnused();
        Field field = new Field(
                extent, length, fieldType, Math.toIntExact(fieldType.map().extent()));
        fields.add(field);
        byOffset.put(field.offset, field);
        extent = Math.addExact(extent, Math.multiplyExact(field.itemBytes, length));
        return field.offset;
    }

    private void requireUnused() {
        if (type != null) {
            throw new IllegalStateException("The struct cannot change, because its type is in use");
        }
    }

    @SuppressWarnings("unchecked")
    private <T extends Data> T dataAt(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T) data;
    }

    /** Reads and writes one item. A field is named by its offset, and an index picks one of an array's values. */
    public abstract class Data {
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private int offset;

        public Data() {}

        /** Returns the buffer from this item on. */
        public final ByteBuffer getBuffer() {
            return offset == 0 ? buffer : MPI.slice(buffer, offset);
        }

        protected final byte getByte(int field) {
            return getByte(field, 0);
        }

        protected final byte getByte(int field, int index) {
            return buffer.get(at(field, index, MPI.BYTE));
        }

        protected final void putByte(int field, byte value) {
            putByte(field, 0, value);
        }

        protected final void putByte(int field, int index, byte value) {
            buffer.put(at(field, index, MPI.BYTE), value);
        }

        protected final char getChar(int field) {
            return getChar(field, 0);
        }

        protected final char getChar(int field, int index) {
            return buffer.getChar(at(field, index, MPI.CHAR));
        }

        protected final void putChar(int field, char value) {
            putChar(field, 0, value);
        }

        protected final void putChar(int field, int index, char value) {
            buffer.putChar(at(field, index, MPI.CHAR), value);
        }

        protected final short getShort(int field) {
            return getShort(field, 0);
        }

        protected final short getShort(int field, int index) {
            return buffer.getShort(at(field, index, MPI.SHORT));
        }

        protected final void putShort(int field, short value) {
            putShort(field, 0, value);
        }

        protected final void putShort(int field, int index, short value) {
            buffer.putShort(at(field, index, MPI.SHORT), value);
        }

        protected final int getInt(int field) {
            return getInt(field, 0);
        }

        protected final int getInt(int field, int index) {
            return buffer.getInt(at(field, index, MPI.INT));
        }

        protected final void putInt(int field, int value) {
            putInt(field, 0, value);
        }

        protected final void putInt(int field, int index, int value) {
            buffer.putInt(at(field, index, MPI.INT), value);
        }

        protected final long getLong(int field) {
            return getLong(field, 0);
        }

        protected final long getLong(int field, int index) {
            return buffer.getLong(at(field, index, MPI.LONG));
        }

        protected final void putLong(int field, long value) {
            putLong(field, 0, value);
        }

        protected final void putLong(int field, int index, long value) {
            buffer.putLong(at(field, index, MPI.LONG), value);
        }

        protected final float getFloat(int field) {
            return getFloat(field, 0);
        }

        protected final float getFloat(int field, int index) {
            return buffer.getFloat(at(field, index, MPI.FLOAT));
        }

        protected final void putFloat(int field, float value) {
            putFloat(field, 0, value);
        }

        protected final void putFloat(int field, int index, float value) {
            buffer.putFloat(at(field, index, MPI.FLOAT), value);
        }

        protected final double getDouble(int field) {
            return getDouble(field, 0);
        }

        protected final double getDouble(int field, int index) {
            return buffer.getDouble(at(field, index, MPI.DOUBLE));
        }

        protected final void putDouble(int field, double value) {
            putDouble(field, 0, value);
        }

        protected final void putDouble(int field, int index, double value) {
            buffer.putDouble(at(field, index, MPI.DOUBLE), value);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
            Struct inner = struct;
            return inner.dataAt(buffer, at(field, index, inner.type));
        }

        protected final ByteBuffer getBuffer(Datatype fieldType, int field) {
            return MPI.slice(buffer, at(field, 0, fieldType));
        }

        protected final ByteBuffer getBuffer(Datatype fieldType, int field, int index) throws MPIException {
            return MPI.slice(buffer, at(field, index, fieldType));
        }

        @SuppressWarnings("ReferenceEquality")
        private int at(int field, int index, @Nullable Datatype fieldType) {
            Field found = byOffset.get(field);
            if (found == null || found.type != fieldType) {
                throw new IllegalArgumentException("The struct has no field of this type at " + field);
            }
            return offset + field + Objects.checkIndex(index, found.length) * found.itemBytes;
        }
    }
}

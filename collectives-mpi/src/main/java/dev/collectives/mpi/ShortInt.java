package dev.collectives.mpi;

/** The layout of {@link MPI#SHORT_INT}. */
public final class ShortInt extends Struct {
    private final int valueField = addShort();
    private final int indexField = setOffset(Integer.BYTES).addInt();

    ShortInt() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    /** One pair. */
    public final class Data extends Struct.Data {
        Data() {}

        public short getValue() {
            return getShort(valueField);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putValue(short value) {
            putShort(valueField, value);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}

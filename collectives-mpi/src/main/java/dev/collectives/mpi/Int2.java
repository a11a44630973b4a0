package dev.collectives.mpi;

/** The layout of {@link MPI#INT2}. */
public final class Int2 extends Struct {
    private final int valueField = addInt();
    private final int indexField = addInt();

    Int2() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    /** One pair. */
    public final class Data extends Struct.Data {
        Data() {}

        public int getValue() {
            return getInt(valueField);
        }

        public int getIndex() {
            return getInt(indexField);
        }

        public void putValue(int value) {
            putInt(valueField, value);
        }

        public void putIndex(int index) {
            putInt(indexField, index);
        }
    }
}

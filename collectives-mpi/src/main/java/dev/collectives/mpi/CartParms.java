package dev.collectives.mpi;

/** A grid's dimensions, and this rank's coordinates in it. */
public final class CartParms {
    private final int[] dims;
    private final boolean[] periods;
    private final int[] coordinates;

    CartParms(int[] dims, boolean[] periods, int[] coordinates) {
        this.dims = dims;
        this.periods = periods;
        this.coordinates = coordinates;
    }

    public int getDimCount() {
        return dims.length;
    }

    public int getDim(int dimension) {
        return dims[dimension];
    }

    public boolean getPeriod(int dimension) {
        return periods[dimension];
    }

    public int getCoord(int dimension) {
        return coordinates[dimension];
    }
}

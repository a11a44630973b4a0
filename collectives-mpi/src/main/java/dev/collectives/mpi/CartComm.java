package dev.collectives.mpi;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks lie in a grid. */
public final class CartComm extends Intracomm {
    private final int[] dims;
    private final boolean[] periods;

    private CartComm(@Nullable CollectiveTemplate grid, int[] dims, boolean[] periods) {
        super(grid);
        this.dims = dims.clone();
        this.periods = periods.clone();
    }

    static CartComm on(@Nullable CollectiveTemplate ranks, int[] dims, boolean[] periods) {
        return new CartComm(ranks == null ? null : ranks.cartesian(dims, periods), dims, periods);
    }

    /** Replaces the zeros with lengths that are as close to equal as possible, longest first. */
    public static void createDims(int ranks, int[] dims) throws MPIException {
        long given =
                IntStream.of(dims).filter(length -> length != 0).asLongStream().reduce(1, (a, b) -> a * b);
        int[] open = IntStream.range(0, dims.length).filter(i -> dims[i] == 0).toArray();
        List<Integer> lengths = ranks < 1 || IntStream.of(dims).anyMatch(length -> length < 0) || ranks % given != 0
                ? null
                : factors((int) (ranks / given), open.length, ranks);
        if (lengths == null) {
            throw new MPIException(MPI.ERR_DIMS, ranks + " ranks do not fill a grid of " + Arrays.toString(dims), null);
        }
        IntStream.range(0, open.length).forEach(i -> dims[open[i]] = lengths.get(i));
    }

    @Override
    public CartComm dup() throws MPIException {
        return (CartComm) super.dup();
    }

    @Override
    public CartComm dupWithInfo(Info hints) throws MPIException {
        return (CartComm) super.dupWithInfo(hints);
    }

    @Override
    public CartComm iDup() throws MPIException {
        return (CartComm) super.iDup();
    }

    @Override
    public CartComm clone() {
        return (CartComm) super.clone();
    }

    /** Returns the rank that this process would have in such a grid, or {@link MPI#UNDEFINED}. */
    public int map(int[] otherDims, boolean[] otherPeriods) throws MPIException {
        return checked(() -> rankAmongFirst(cells(otherDims)));
    }

    public CartParms getTopo() throws MPIException {
        return new CartParms(dims, periods, getCoords(getRank()));
    }

    public int getRank(int[] coordinates) throws MPIException {
        return checked(() -> grid().rankAt(coordinates));
    }

    public int[] getCoords(int rank) throws MPIException {
        return checked(() -> grid().coordinates(Failure.requireRank(rank, size(), MPI.ERR_RANK, "rank")));
    }

    public ShiftParms shift(int direction, int distance) throws MPIException {
        return checked(() -> new ShiftParms(rankAway(direction, -distance), rankAway(direction, distance)));
    }

    /** Returns the subgrid that contains this rank and has only the kept dimensions. */
    public CartComm sub(boolean[] kept) throws MPIException {
        if (kept.length < dims.length) {
            throw errhandler()
                    .handle(new Failure(
                            MPI.ERR_DIMS,
                            "The grid has " + dims.length + " dimensions, but got " + Arrays.toString(kept)));
        }
        int[] remaining = IntStream.range(0, dims.length).filter(i -> kept[i]).toArray();
        int[] corner = getCoords(getRank());
        boolean[] keptPeriods = new boolean[remaining.length];
        for (int i = 0; i < remaining.length; i++) {
            corner[remaining[i]] = 0;
            keptPeriods[i] = periods[remaining[i]];
        }
        return checked(() -> {
            try (CollectiveGroup part = group().split(grid().rankAt(corner), 0)) {
                return child(on(part, IntStream.of(remaining).map(i -> dims[i]).toArray(), keptPeriods));
            }
        });
    }

    static long cells(int[] dims) {
        if (IntStream.of(dims).anyMatch(length -> length < 1)) {
            throw new Failure(MPI.ERR_DIMS, "Each dimension has 1 or more ranks, but got " + Arrays.toString(dims));
        }
        return IntStream.of(dims).asLongStream().reduce(1, Math::multiplyExact);
    }

    @Override
    int topology() {
        return MPI.CART;
    }

    @Override
    CollectiveTemplate duplicateGroup() {
        return group().cartesian(dims, periods);
    }

    @Override
    Comm like(@Nullable CollectiveTemplate grid) {
        return new CartComm(grid, dims, periods);
    }

    private int rankAway(int direction, int distance) {
        int[] place = grid().coordinates();
        place[direction] += distance;
        return grid().rankAt(place);
    }

    /**
     * Returns {@code count} factors in descending order, whose first is as small as possible, or null if there are
     * none.
     */
    private static @Nullable List<Integer> factors(int product, int count, int largest) {
        if (count == 0) {
            return product == 1 ? new ArrayList<>() : null;
        }
        for (int first = 1; first <= Math.min(product, largest); first++) {
            List<Integer> rest = product % first == 0 ? factors(product / first, count - 1, first) : null;
            if (rest != null) {
                rest.addFirst(first);
                return rest;
            }
        }
        return null;
    }
}

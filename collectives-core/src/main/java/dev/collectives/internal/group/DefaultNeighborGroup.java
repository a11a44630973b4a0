package dev.collectives.internal.group;

import dev.collectives.Layout;
import dev.collectives.NeighborGroup;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The template of a grid or a graph. */
final class DefaultNeighborGroup extends DefaultCollectiveGroup implements NeighborGroup {
    private final @Nullable CartesianGrid grid;

    DefaultNeighborGroup(Group group, long timeoutNanos, @Nullable CartesianGrid grid) {
        this(new Handle(group), timeoutNanos, grid);
    }

    private DefaultNeighborGroup(Handle source, long timeoutNanos, @Nullable CartesianGrid grid) {
        super(source, timeoutNanos);
        this.grid = grid;
    }

    @Override
    NeighborGroup likeThis(Group duplicate) {
        return new DefaultNeighborGroup(duplicate, timeoutNanos(), grid);
    }

    @Override
    public int[] sources() {
        return group().neighborhood().sources();
    }

    @Override
    public int[] destinations() {
        return group().neighborhood().destinations();
    }

    @Override
    public int[] coordinates() {
        return coordinates(rank());
    }

    @Override
    public int[] coordinates(int rank) {
        group().arguments().checkRank(rank, "rank");
        return grid == null ? new int[0] : grid.coordinates(rank);
    }

    @Override
    public int rankAt(int... coordinates) {
        if (grid == null) {
            throw new IllegalStateException("A graph has no coordinates");
        }
        return grid.rankAt(ArgumentBinder.notNull(coordinates, "array of coordinates"));
    }

    @Override
    public void neighborAllGather(TypedBuffer in, TypedBuffer out) {
        begin(Collective.NEIGHBOR_ALL_GATHER).run(in, out);
    }

    @Override
    public void neighborAllToAll(TypedBuffer in, TypedBuffer out) {
        begin(Collective.NEIGHBOR_ALL_TO_ALL).run(in, out);
    }

    @Override
    public void neighborAllGatherV(TypedBuffer in, TypedBuffer out, Layout outLayout) {
        begin(Collective.NEIGHBOR_ALL_GATHER_V).outLayout(outLayout).run(in, out);
    }

    @Override
    public void neighborAllToAllV(TypedBuffer in, Layout inLayout, TypedBuffer out, Layout outLayout) {
        begin(Collective.NEIGHBOR_ALL_TO_ALL_V)
                .inLayout(inLayout)
                .outLayout(outLayout)
                .run(in, out);
    }

    @Override
    public NeighborGroup withTimeout(Duration timeout) {
        return new DefaultNeighborGroup(handle, nanos(timeout), grid);
    }
}

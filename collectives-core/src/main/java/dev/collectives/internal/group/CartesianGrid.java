package dev.collectives.internal.group;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.algorithm.Neighborhood;
import java.util.Arrays;

/** Maps ranks to the coordinates of a grid, whose last dimension varies fastest. */
final class CartesianGrid {
    private final int[] dimensions;
    private final boolean[] periodic;

    CartesianGrid(int[] dimensions, boolean[] periodic, int size) {
        this.dimensions =
                ArgumentBinder.notNull(dimensions, "array of dimensions").clone();
        this.periodic = ArgumentBinder.notNull(periodic, "array periodic").clone();
        if (dimensions.length != periodic.length) {
            throw new IllegalArgumentException("A grid needs one periodic flag for each dimension, but got " + this);
        }
        if (Arrays.stream(dimensions).anyMatch(length -> length < 1)
                || Arrays.stream(dimensions).asDoubleStream().reduce(1, (a, b) -> a * b) != size) {
            throw new IllegalArgumentException("The dimensions " + Arrays.toString(dimensions)
                    + " do not hold just the group's " + size + " ranks");
        }
    }

    int[] coordinates(int rank) {
        int[] coordinates = new int[dimensions.length];
        for (int dimension = dimensions.length - 1, rest = rank; dimension >= 0; rest /= dimensions[dimension--]) {
            coordinates[dimension] = rest % dimensions[dimension];
        }
        return coordinates;
    }

    int rankAt(int[] coordinates) {
        if (coordinates.length != dimensions.length) {
            throw new IllegalArgumentException(
                    "The grid has " + dimensions.length + " dimensions, but got " + Arrays.toString(coordinates));
        }
        int rank = 0;
        for (int dimension = 0; dimension < dimensions.length; dimension++) {
            int wrapped = Math.floorMod(coordinates[dimension], dimensions[dimension]);
            if (wrapped != coordinates[dimension] && !periodic[dimension]) {
                return CollectiveTemplate.NO_RANK;
            }
            rank = rank * dimensions[dimension] + wrapped;
        }
        return rank;
    }

    Neighborhood neighborhood(int rank) {
        int[] neighbors = new int[2 * dimensions.length];
        for (int edge = 0; edge < neighbors.length; edge++) {
            int[] place = coordinates(rank);
            place[edge / 2] += edge % 2 == 0 ? -1 : 1;
            neighbors[edge] = rankAt(place);
        }
        return new Neighborhood(rank, neighbors, neighbors, true);
    }

    @Override
    public String toString() {
        return Arrays.toString(dimensions) + ", periodic " + Arrays.toString(periodic);
    }
}

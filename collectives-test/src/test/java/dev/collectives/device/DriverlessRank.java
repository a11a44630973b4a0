package dev.collectives.device;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveWorld;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;

/** Asks for device memory without the stand-in, and then makes a call on the host. */
final class DriverlessRank {
    private DriverlessRank() {}

    public static void main(String[] args) {
        try (CollectiveWorld world = CollectiveWorld.builder().join()) {
            try {
                System.out.println("accepted " + TypedBuffer.ofDevice(4096, DataType.FLOAT32, 1));
            } catch (CollectiveException e) {
                System.out.println("refused " + e.getMessage());
            }
            System.out.println("sum " + world.template().allReduce(1, ReduceOp.SUM));
        }
    }
}

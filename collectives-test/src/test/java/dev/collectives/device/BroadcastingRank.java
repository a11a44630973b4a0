package dev.collectives.device;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveWorld;
import dev.collectives.device.CudaStandIn.Counter;

/** Broadcasts device memory from rank 0 until the world fails. */
final class BroadcastingRank {
    private BroadcastingRank() {}

    public static void main(String[] args) {
        CudaStandIn.reset();
        try (CollectiveWorld world = CollectiveWorld.builder().join();
                DeviceFloats device = new DeviceFloats(0, new float[4 << 20])) {
            for (int round = 0; ; round++) {
                world.template().broadcast(device.buffer, 0);
                if (round == 5) {
                    System.out.println("running with " + Counter.OPENS.get());
                }
            }
        } catch (CollectiveException e) {
            CudaStandIn.assertContractKept();
            System.out.println(
                    "failed with " + (Counter.OPENS.get() - Counter.CLOSES.get()) + " open, by " + e.ranks());
        }
    }
}

package dev.collectives.device;

import static dev.collectives.device.DeviceFloats.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.device.CudaStandIn.Counter;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.world.World;
import java.util.HashSet;
import java.util.Set;

/** Broadcasts twice from each of five allocations, which the stand-in gives the same address. */
final class ReusingRank {
    private static final int LENGTH = 500_000;

    private ReusingRank() {}

    public static void main(String[] args) {
        CudaStandIn.reset();
        Set<Long> addresses = new HashSet<>();
        try (CollectiveWorld joined = CollectiveWorld.builder().join()) {
            CollectiveTemplate world = joined.template();
            world.barrier();
            for (int round = 0; round < 5; round++) {
                try (DeviceFloats device = new DeviceFloats(world.rank(), random(round + 10 * world.rank(), LENGTH))) {
                    addresses.add(device.address);
                    world.broadcast(device.buffer, 0);
                    world.broadcast(device.buffer, 0);
                    assertThat(device.read()).isEqualTo(random(round, LENGTH));
                }
            }
            System.out.println("opens and closes " + Counter.OPENS.get() + " " + Counter.CLOSES.get());
            World inner = (World) assertThat(joined).extracting("world").actual();
            System.out.println("hits "
                    + new Inspector(inner)
                            .rcache()
                            .orElseThrow()
                            .deviceHandles()
                            .hits());
            world.barrier();
        }
        CudaStandIn.assertContractKept();
        System.out.println("addresses " + addresses.size());
    }
}

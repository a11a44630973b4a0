package dev.collectives.mpi;

import dev.collectives.Probe;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.group.MpiHooks;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The names under which the ranks of a world have published ports. A rank tells all others of each change, and each keeps a copy. */
final class ServiceNames {
    /** No port has this number. */
    static final int ANNOUNCEMENTS = MpiHooks.PORTS - 1;

    /** An announcement may arrive after a barrier that followed it. */
    private static final long PATIENCE_NANOS = 2_000_000_000;

    private static final long PAUSE_NANOS = 1_000_000;

    private final Communicator world;
    private final Map<String, String> ports = new HashMap<>();

    ServiceNames(Communicator world) {
        this.world = world;
    }

    synchronized void publish(String service, String port) {
        if (service.length() > MPI.MAX_PORT_NAME || port.isEmpty() || port.length() > MPI.MAX_PORT_NAME) {
            throw new Failure(MPI.ERR_ARG, "A service and its port have at most " + MPI.MAX_PORT_NAME + " characters");
        }
        announce(service, port);
    }

    synchronized void unpublish(String service, String port) {
        if (!port.equals(find(service))) {
            throw new Failure(MPI.ERR_SERVICE, "The service '" + service + "' is not published at '" + port + "'");
        }
        announce(service, "");
    }

    String lookUp(String service) {
        for (long start = System.nanoTime();
                System.nanoTime() - start < PATIENCE_NANOS;
                LockSupport.parkNanos(PAUSE_NANOS)) {
            String port = find(service);
            if (port != null) {
                return port;
            }
        }
        throw new Failure(MPI.ERR_NAME, "No rank has published the service '" + service + "'");
    }

    private synchronized @Nullable String find(String service) {
        MpiHooks hooks = new MpiHooks(world.group());
        for (Optional<Probe> next = hooks.tryProbeAtPort(ANNOUNCEMENTS);
                next.isPresent();
                next = hooks.tryProbeAtPort(ANNOUNCEMENTS)) {
            byte[] bytes = new byte[(int) next.get().bytes()];
            hooks.receiveAtPort(TypedBuffer.of(bytes), next.get().source(), ANNOUNCEMENTS);
            String[] portAndService = new String(bytes, StandardCharsets.UTF_8).split("\0", 2);
            apply(portAndService[1], portAndService[0]);
        }
        return ports.get(service);
    }

    /** An empty port withdraws the name. */
    private void announce(String service, String port) {
        TypedBuffer bytes = TypedBuffer.of((port + "\0" + service).getBytes(StandardCharsets.UTF_8));
        MpiHooks hooks = new MpiHooks(world.group());
        IntStream.range(0, world.size())
                .filter(rank -> rank != world.rank())
                .forEach(rank -> hooks.sendToPort(bytes, rank, ANNOUNCEMENTS));
        apply(service, port);
    }

    private void apply(String service, String port) {
        ports.compute(service, (_, _) -> port.isEmpty() ? null : port);
    }
}

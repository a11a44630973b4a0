package dev.collectives.internal.bootstrap;

import dev.collectives.CollectiveException;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.topology.HostLookup;
import dev.collectives.internal.topology.NetworkInterfaces;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.List;

/**
 * Exchanges the entries at an address where rank 0 listens until the world has formed. Ranks start in any order, and
 * names may resolve late, so every step is retried until the deadline.
 *
 * @param address is unresolved, and is resolved anew for each attempt
 */
record Coordinator(InetSocketAddress address, JoinSettings settings) implements EntryExchange {
    private static final long MAX_PAUSE_MILLIS = 200;

    private interface Attempt<T> {
        T run(InetSocketAddress resolved) throws IOException, InterruptedException;
    }

    @Override
    public List<JoinEntry> allGather(JoinEntry own, Deadline deadline) throws InterruptedException {
        return retry(
                deadline,
                resolved -> own.rank() == 0
                        ? serve(resolved, own, deadline)
                        : CoordinatorClient.register(resolved, settings, own, deadline));
    }

    /** Returns the address of this host from which the coordinator is reached. */
    InetAddress localAddress(Deadline deadline) throws InterruptedException {
        return retry(deadline, resolved -> {
            if (resolved.getAddress().isLoopbackAddress()) {
                return resolved.getAddress();
            }
            // Connecting a datagram socket looks up the route, and sends nothing.
            try (DatagramSocket socket = new DatagramSocket(null)) {
                socket.connect(resolved);
                return socket.getLocalAddress();
            }
        });
    }

    private List<JoinEntry> serve(InetSocketAddress resolved, JoinEntry own, Deadline deadline)
            throws IOException, InterruptedException {
        if (NetworkInterfaces.nameOf(resolved.getAddress()).isEmpty()) {
            throw cannotListen("that is not among its host's addresses, which are " + NetworkInterfaces.describe());
        }
        try (CoordinatorServer server = new CoordinatorServer(resolved, settings)) {
            return server.gather(own, deadline);
        } catch (BindException taken) {
            // If another rank 0 holds the port, registering with it tells all ranks of the duplicate.
            try {
                return CoordinatorClient.register(resolved, settings, own, deadline);
            } catch (ProtocolException e) {
                throw cannotListen("another program holds the port");
            } catch (IOException e) {
                throw new IOException(
                        "Rank 0 cannot listen there (%s). %s".formatted(taken.getMessage(), e.getMessage()), e);
            }
        }
    }

    private <T> T retry(Deadline deadline, Attempt<T> attempt) throws InterruptedException {
        IOException last = null;
        for (long pause = 5; ; pause = Math.min(MAX_PAUSE_MILLIS, pause + pause / 4)) {
            try {
                InetAddress host =
                        HostLookup.addresses(address.getHostString(), deadline).getFirst();
                return attempt.run(new InetSocketAddress(host, address.getPort()));
            } catch (IOException e) {
                // A lookup that the deadline cuts off says less than an earlier attempt's failure.
                last = last != null && e.getClass() == InterruptedIOException.class ? last : e;
                // The deadline is checked after the pause, so that no attempt begins beyond it.
                Thread.sleep(Math.clamp(deadline.remaining().toMillis() + 1, 0, pause));
                if (deadline.hasPassed()) {
                    throw noCoordinator(last);
                }
            }
        }
    }

    private CollectiveException noCoordinator(IOException last) {
        return new JoinFailure(
                        "No coordinator of this job answered at %s within %s: %s."
                                .formatted(
                                        HostPort.format(address),
                                        DurationText.of(settings.timeout().toNanos()),
                                        last.getMessage()),
                        "Check that rank 0 has started, and that collectives.cluster.coordinator names its host on all"
                                + " ranks. It listens only until its world has formed.")
                .toTimeout(List.of(0));
    }

    private CollectiveException cannotListen(String reason) {
        return new JoinFailure(
                        "Rank 0 cannot listen at %s, because %s.".formatted(HostPort.format(address), reason),
                        "Set collectives.cluster.coordinator to the host of rank 0 and a free port.")
                .toException(List.of(0), null);
    }
}

package dev.collectives.internal.world;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.kernel.KernelSpecializer;
import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sandbox;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.Network;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.Isolation;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.UcxAddress;
import dev.collectives.ucx.NetworkAddress;
import dev.collectives.ucx.UcxEnvironment;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxSetupException;
import dev.collectives.ucx.UcxWorker;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes this process reachable. It holds the UCX worker, the liveness port and the record that tells other processes of
 * both. A world of one has neither a worker nor a liveness port.
 */
record LocalEndpoint(
        MemberRecord self,
        @Nullable UcxWorker worker,
        @Nullable LivenessPort livenessPort) {
    private static final Logger LOG = LoggerFactory.getLogger(LocalEndpoint.class);

    /** Returns the network, whose link takes over the worker, or null in a world of one. */
    @Nullable
    Network newNetwork(TransportSettings settings) {
        return worker == null
                ? null
                : new Network(new UcxLink(worker, settings.tuning(), settings.costs()), requireNonNull(livenessPort));
    }

    /** Starts the worker and opens the liveness port, or throws {@link UcxSetupException}. */
    static LocalEndpoint open(WorldSettings settings, AdvertisedServices services) {
        warnIfOpenToAll(settings);
        UUID incarnationId = UUID.randomUUID();
        MembershipSettings membership = settings.membership();
        UcxWorker worker = UcxWorker.start(settings.ucx(), MemberRecord.callerId(incarnationId));
        try {
            KernelSpecializer.readTemplates();
            Sandbox sandbox = Sandbox.OF_THIS_PROCESS;
            byte[] networkAddress = NetworkAddress.of(worker);
            UcxAddress ucxAddress = ucxAddress(worker, settings);
            LivenessPort livenessPort = openLivenessPort(incarnationId, membership);
            return new LocalEndpoint(
                    new MemberRecord(
                                    incarnationId,
                                    ProcessHandle.current().pid(),
                                    Placement.ofThisProcess(settings.selection().host()),
                                    livenessPort.address(),
                                    settings.sharesMemory(),
                                    settings.agreed(),
                                    ucxAddress,
                                    capabilities(UcxLibrary.version(), settings, services))
                            .withServices(services.ports())
                            .withIsolation(new Isolation(sandbox.pidNamespace(), sandbox.user(), networkAddress)),
                    worker,
                    livenessPort);
        } catch (RuntimeException | Error e) {
            worker.close();
            throw e;
        }
    }

    /** Releases an endpoint that no world has taken over. */
    void close() {
        try (livenessPort) {
            if (worker != null) {
                worker.close();
            }
        }
    }

    static LocalEndpoint alone(WorldSettings settings, AdvertisedServices services) {
        return new LocalEndpoint(
                new MemberRecord(
                        UUID.randomUUID(),
                        ProcessHandle.current().pid(),
                        Placement.ofThisProcess(settings.selection().host()),
                        LivenessAddress.NONE,
                        false,
                        Map.of(),
                        UcxAddress.NONE,
                        capabilities("", settings, services)),
                null,
                null);
    }

    private static Capabilities capabilities(String ucx, WorldSettings settings, AdvertisedServices services) {
        Capabilities all = Capabilities.ofThisRelease(ucx, settings.catalog().revisions());
        return services.jobs() ? all : all.without(Feature.JOBS);
    }

    private static UcxAddress ucxAddress(UcxWorker worker, WorldSettings settings) {
        UcxEnvironment ucx = new UcxEnvironment(settings.ucx());
        if (!settings.ucx().bySocket()) {
            return new UcxAddress(worker.address(), "", 0, ucx.isLoopbackOnly(), ucx.isTcpOnly());
        }
        MembershipSettings membership = settings.membership();
        int port = worker.listen(membership.bindAddress(), membership.firstPort(), membership.lastPort());
        return new UcxAddress(
                new byte[0],
                membership.bindAddress().getHostAddress().replaceFirst("%.*", ""),
                port,
                ucx.isLoopbackOnly(),
                ucx.isTcpOnly());
    }

    private static LivenessPort openLivenessPort(UUID incarnationId, MembershipSettings membership) {
        try {
            return LivenessPort.open(
                    incarnationId,
                    membership.bindAddress(),
                    membership.firstPort(),
                    membership.lastPort(),
                    membership.secret());
        } catch (UncheckedIOException e) {
            throw new UcxSetupException(
                    e.getMessage() + ": " + e.getCause() + ".",
                    "Widen collectives.ucx.port-range. A rank needs a port for each network device and two more,"
                            + " and those of a killed rank stay taken for a minute.");
        }
    }

    private static void warnIfOpenToAll(WorldSettings settings) {
        List<String> exposed = Stream.concat(
                        Stream.of(settings.membership().bindAddress())
                                .filter(own -> !own.isLoopbackAddress())
                                .map(InetAddress::getHostAddress),
                        settings.ucx().netDevices().stream().filter(device -> !device.equals("lo")))
                .toList();
        if (!exposed.isEmpty() && !settings.membership().secret().isSet()) {
            LOG.warn(
                    "This rank listens on {} with no collectives.cluster.secret, so any process that reaches it can join the world",
                    String.join(" and ", exposed));
        }
    }
}

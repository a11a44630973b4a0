package dev.collectives.internal.world;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.kernel.KernelSpecializer;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.socket.SocketLink;
import dev.collectives.internal.link.socket.SocketSettings;
import dev.collectives.internal.link.ucx.UcxLink;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sandbox;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.Network;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.Isolation;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.UcxAddress;
import dev.collectives.ucx.FileDescriptors;
import dev.collectives.ucx.Platform;
import dev.collectives.ucx.UcxEnvironment;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxSetupException;
import dev.collectives.ucx.UcxWorker;
import dev.collectives.ucx.WorkerAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes this process reachable. It holds the link, the liveness port and the record that tells other processes of both.
 * A world of one has neither a link nor a liveness port.
 */
record LocalEndpoint(
        MemberRecord self,
        @Nullable ControlLink link,
        @Nullable LivenessPort livenessPort) {
    private static final Logger LOG = LoggerFactory.getLogger(LocalEndpoint.class);

    private static final String WAY_OUT = "To do without UCX and native code, set collectives.link to socket.";

    /** Makes something that takes a listener over. */
    private interface Service<T> {
        T on(ServerSocketChannel listener) throws IOException;
    }

    /** Returns null in a world of one. */
    @Nullable
    Network network() {
        return link == null ? null : new Network(link, requireNonNull(livenessPort));
    }

    /** Starts the link and opens the liveness port, or throws {@link UcxSetupException}. */
    static LocalEndpoint open(WorldSettings settings, AdvertisedServices services) {
        warnIfOpenToAll(settings);
        KernelSpecializer.readTemplates();
        return settings.link().isNative() ? onUcx(settings, services) : onSockets(settings, services);
    }

    private static LocalEndpoint onUcx(WorldSettings settings, AdvertisedServices services) {
        UUID incarnationId = UUID.randomUUID();
        UcxWorker worker = startUcx(settings, incarnationId);
        try {
            Sandbox sandbox = Sandbox.OF_THIS_PROCESS;
            Isolation isolation =
                    new Isolation(sandbox.pidNamespace(), sandbox.user(), WorkerAddress.ofNetworkDevices(worker));
            UcxAddress address = ucxAddress(worker, settings);
            UcxLink link =
                    new UcxLink(worker, settings.tuning(), settings.transport().costs());
            LivenessPort livenessPort = openLivenessPort(incarnationId, settings, Placement.networkOfThisProcess());
            MemberRecord self = record(
                    incarnationId,
                    settings,
                    livenessPort.address(),
                    address,
                    capabilities(UcxLibrary.version(), settings, services));
            return new LocalEndpoint(self.withServices(services.ports()).withIsolation(isolation), link, livenessPort);
        } catch (RuntimeException | Error e) {
            worker.close();
            throw e;
        }
    }

    private static UcxWorker startUcx(WorldSettings settings, UUID incarnationId) {
        try {
            UcxLibrary.load(settings.ucx().home(), settings.ucx().unpackDir());
        } catch (UcxSetupException e) {
            throw new UcxSetupException(e.problem(), e.fix() + " " + WAY_OUT);
        }
        return UcxWorker.start(settings.ucx(), MemberRecord.callerId(incarnationId));
    }

    private static LocalEndpoint onSockets(WorldSettings settings, AdvertisedServices services) {
        if (!Platform.RUNS_UCX) {
            LOG.info("UCX does not run on {}, so this rank uses the socket link", Platform.SYSTEM);
        }
        UUID incarnationId = UUID.randomUUID();
        Map<String, Integer> ports = new HashMap<>(services.ports());
        SocketLink link = listen(settings, listener -> {
            ports.put(SocketLink.SERVICE, listener.socket().getLocalPort());
            return new SocketLink(
                    listener,
                    new SocketSettings(
                            incarnationId,
                            settings.membership().secret(),
                            settings.link().tls(),
                            settings.ticker(),
                            settings.tuning(),
                            settings.transport().costs()));
        });
        try {
            LivenessPort livenessPort = openLivenessPort(incarnationId, settings, "");
            MemberRecord self = record(
                    incarnationId,
                    settings,
                    livenessPort.address(),
                    UcxAddress.NONE,
                    capabilities("", settings, services));
            return new LocalEndpoint(self.withServices(ports), link, livenessPort);
        } catch (RuntimeException | Error e) {
            link.close();
            throw e;
        }
    }

    /** Releases an endpoint that no world has taken over. */
    void close() {
        try (livenessPort) {
            if (link != null) {
                link.close();
            }
        }
    }

    static LocalEndpoint alone(WorldSettings settings, AdvertisedServices services) {
        return new LocalEndpoint(
                new MemberRecord(
                        UUID.randomUUID(),
                        ProcessHandle.current().pid(),
                        placement(settings),
                        LivenessAddress.NONE,
                        false,
                        Map.of(),
                        UcxAddress.NONE,
                        capabilities("", settings, services)),
                null,
                null);
    }

    private static MemberRecord record(
            UUID incarnationId,
            WorldSettings settings,
            LivenessAddress liveness,
            UcxAddress ucx,
            Capabilities capabilities) {
        return new MemberRecord(
                incarnationId,
                ProcessHandle.current().pid(),
                placement(settings),
                liveness,
                settings.sharesMemory(),
                settings.agreed(),
                ucx,
                capabilities);
    }

    private static Placement placement(WorldSettings settings) {
        String named = settings.selection().host();
        return settings.link().isNative()
                ? Placement.ofThisProcess(named)
                : Placement.atAddress(settings.membership().bindAddress(), named);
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
                NetworkInterfaces.literal(membership.bindAddress()),
                port,
                ucx.isLoopbackOnly(),
                ucx.isTcpOnly());
    }

    private static LivenessPort openLivenessPort(UUID incarnationId, WorldSettings settings, String network) {
        var own = new LivenessPort.Settings(
                settings.membership().secret(), settings.link().tls(), network, settings.ticker());
        return listen(settings, listener -> new LivenessPort(listener, incarnationId, own));
    }

    private static <T> T listen(WorldSettings settings, Service<T> service) {
        ServerSocketChannel listener = listen(settings.membership());
        try {
            return service.on(listener);
        } catch (IOException e) {
            try (listener) {
                throw new UcxSetupException("This rank cannot start: " + e.getMessage() + ".", FileDescriptors.ADVICE);
            } catch (IOException notClosed) {
                throw new UncheckedIOException(notClosed);
            }
        }
    }

    private static ServerSocketChannel listen(MembershipSettings membership) {
        try {
            return Sockets.listen(membership.bindAddress(), membership.firstPort(), membership.lastPort());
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
        if (!exposed.isEmpty()
                && !settings.membership().secret().isSet()
                && settings.link().tls() == null) {
            LOG.warn(
                    "This rank listens on {} with no collectives.cluster.secret, so any process that reaches it can join the world",
                    String.join(" and ", exposed));
        }
    }
}

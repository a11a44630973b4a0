package dev.collectives.internal.world;

import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.Beacon;
import dev.collectives.internal.wire.Abilities;
import dev.collectives.internal.wire.BeaconAddress;
import dev.collectives.internal.wire.Contact;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxEnvironment;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxSetupException;
import dev.collectives.ucx.UcxWorker;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes this process reachable. It holds the UCX worker, the liveness port and the record that tells other processes of
 * both. A world of one has neither a worker nor a liveness port.
 */
record Presence(
        MemberRecord self,
        @Nullable UcxWorker worker,
        @Nullable Beacon beacon) {
    /** Starts the worker and opens the liveness port, or throws {@link UcxSetupException}. */
    static Presence open(WorldSettings settings, Services services) {
        UUID token = UUID.randomUUID();
        MembershipSettings membership = settings.membership();
        UcxWorker worker = UcxWorker.start(settings.ucx(), MemberRecord.callerId(token));
        try {
            Contact contact = contact(worker, settings);
            Beacon beacon = openBeacon(token, membership);
            return new Presence(
                    new MemberRecord(
                                    token,
                                    ProcessHandle.current().pid(),
                                    Placement.ofThisProcess(settings.selection().host()),
                                    beacon.address(),
                                    settings.sharesMemory(),
                                    settings.agreed(),
                                    contact,
                                    abilities(UcxLibrary.version(), settings, services))
                            .offering(services.ports()),
                    worker,
                    beacon);
        } catch (RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    static Presence alone(WorldSettings settings, Services services) {
        return new Presence(
                new MemberRecord(
                        UUID.randomUUID(),
                        ProcessHandle.current().pid(),
                        Placement.ofThisProcess(settings.selection().host()),
                        BeaconAddress.NONE,
                        false,
                        Map.of(),
                        Contact.NONE,
                        abilities("", settings, services)),
                null,
                null);
    }

    private static Abilities abilities(String ucx, WorldSettings settings, Services services) {
        Abilities all = Abilities.ofThisRelease(ucx, settings.catalog().revisions());
        return services.jobs() ? all : all.without(Feature.JOBS);
    }

    private static Contact contact(UcxWorker worker, WorldSettings settings) {
        UcxEnvironment ucx = new UcxEnvironment(settings.ucx());
        if (!settings.ucx().bySocket()) {
            return new Contact(worker.address(), "", 0, ucx.isLoopbackOnly(), ucx.isTcpOnly());
        }
        MembershipSettings membership = settings.membership();
        int port = worker.listen(membership.beaconAddress(), membership.firstPort(), membership.lastPort());
        return new Contact(
                new byte[0],
                membership.beaconAddress().getHostAddress().replaceFirst("%.*", ""),
                port,
                ucx.isLoopbackOnly(),
                ucx.isTcpOnly());
    }

    private static Beacon openBeacon(UUID token, MembershipSettings membership) {
        try {
            return Beacon.open(token, membership.beaconAddress(), membership.firstPort(), membership.lastPort());
        } catch (UncheckedIOException e) {
            throw new UcxSetupException(
                    e.getMessage() + ": " + e.getCause() + ".",
                    "Widen collectives.ucx.port-range. A rank needs a port for each network device and two more,"
                            + " and those of a killed rank stay taken for a minute.");
        }
    }
}

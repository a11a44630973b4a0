package dev.collectives.internal.inspect;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.topology.Device;
import dev.collectives.internal.topology.Sysfs;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.World;
import dev.collectives.plan.Operation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Takes snapshots of a world from any thread. A snapshot is empty while the world forms, and after it has closed. */
public record Inspector(World world) {
    public static final String UNAVAILABLE = "The world has not formed, is closed, or is busy in an operator";

    /** Returns the status, which is available in every state. */
    public StatusReport status() {
        return StatusReport.of(world.status(), world.queuedJobs(), groups());
    }

    public Optional<GroupsReport> groups() {
        return world.inspect((members, _) -> GroupsReport.of(
                members, world.engine().groups(), world.engine().ticker().nanos()));
    }

    public Optional<FlightReport> flight() {
        return world.flight()
                .map(snapshots ->
                        FlightReport.of(snapshots, world.engine().ticker().nanos()));
    }

    public Optional<Timeline> timeline() {
        return flight().map(Timeline::of);
    }

    public Optional<LanesReport> lanes() {
        TlsReport tls = world.link().tlsReport();
        return world.inspect((members, _) ->
                LanesReport.of(members, transport(), world.link().kind(), tls));
    }

    public Optional<RcacheReport> rcache() {
        return world.inspect((_, _) -> RcacheReport.of(transport()));
    }

    public Optional<ProtocolsReport> protocols() {
        TlsReport tls = world.link().tlsReport();
        return world.inspect((members, plans) ->
                ProtocolsReport.of(members, plans, transport(), world.link().kind(), tls));
    }

    /** Throws {@link IllegalArgumentException} for an unknown name or a negative size. */
    public Optional<SelectionReport> explain(String operation, long bytes, String memory) {
        Operation named = Collective.operationNamed(operation);
        SendKey.MemoryKind kind = memoryKind(memory);
        if (bytes < 0) {
            throw new IllegalArgumentException("A size is 0 or more, but got " + bytes);
        }
        return world.inspect((_, plans) -> SelectionReport.of(named, bytes, kind, plans, transport()));
    }

    public Optional<TopologyReport> topology() {
        return world.inspect((members, _) -> members)
                .map(members -> TopologyReport.of(
                        members.rank(),
                        members.processes().stream()
                                .map(MemberRecord::placement)
                                .toList(),
                        world.link().isNative() ? Device.all(Sysfs.LIVE) : List.of()));
    }

    static SendKey.MemoryKind memoryKind(String memory) {
        return switch (memory.toLowerCase(Locale.ROOT)) {
            case "heap" -> SendKey.MemoryKind.UNPINNED;
            case "native" -> SendKey.MemoryKind.PINNED;
            case "shared" -> SendKey.MemoryKind.SHARED;
            case "device" -> SendKey.MemoryKind.DEVICE;
            default ->
                throw new IllegalArgumentException(
                        "Memory is heap, native, shared or device, but got '" + memory + "'");
        };
    }

    private Transport transport() {
        return world.engine().transport();
    }
}

package dev.collectives.internal.group;

import dev.collectives.CollectiveException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sysfs;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxLibrary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows of its world.
 *
 * @param processes by rank
 * @param gone the ranks that are no longer there, each with {@code lost} or {@code left}
 * @param links for each rank that this one has exchanged data with, the link in use: {@code shared memory},
 *     {@code ucx}, or {@code ucx} and in brackets why shared memory failed
 * @param warnings what makes it slower than the hardware allows
 * @param failure why the world is broken, if it is
 */
public record WorldStatus(
        State state,
        int rank,
        long epoch,
        List<MemberRecord> processes,
        Map<Integer, String> gone,
        Map<Integer, String> links,
        List<String> warnings,
        @Nullable CollectiveException failure) {
    /** How a world that has formed, or has failed to, stands. */
    public enum State {
        WHOLE,
        RECOVERING,
        BROKEN
    }

    static WorldStatus failed(CollectiveException cause) {
        return new WorldStatus(State.BROKEN, -1, 0, List.of(), Map.of(), Map.of(), List.of(), cause);
    }

    public List<String> hosts() {
        return processes.stream().map(process -> process.placement().hostName()).toList();
    }

    /** It takes no lock, so it answers while a call is stuck. */
    static WorldStatus of(Recovery recovery) {
        CollectiveException failedRecovery = recovery.lastFailure();
        boolean recovering = recovery.isUnderWay() && failedRecovery == null;
        Epoch epoch = recovery.current();
        Members members = epoch.world().members();
        Map<Integer, String> links = new TreeMap<>();
        members.others()
                .forEach(rank -> Optional.ofNullable(epoch.world()
                                .engine()
                                .transport()
                                .peer(members.peerId(rank))
                                .link())
                        .ifPresent(link -> links.put(rank, link)));
        Map<Integer, String> gone = epoch.gone();
        CollectiveException failure =
                failedRecovery != null ? failedRecovery : epoch.world().team().failure();
        if (failure == null && !gone.isEmpty()) {
            failure = new PeerFailedException(
                    "Ranks " + gone.keySet() + " are no longer there", List.copyOf(gone.keySet()));
        }
        State state = recovering ? State.RECOVERING : failure == null ? State.WHOLE : State.BROKEN;
        return new WorldStatus(
                state, members.rank(), epoch.number(), members.processes(), gone, links, warnings(epoch), failure);
    }

    private static List<String> warnings(Epoch epoch) {
        Members members = epoch.world().members();
        Placement own = members.process(members.rank()).placement();
        List<String> warnings = new ArrayList<>();
        Map<Boolean, List<Integer>> tcpByNearness = members.others()
                .filter(rank -> epoch.world()
                        .engine()
                        .transport()
                        .peer(members.peerId(rank))
                        .isOverTcp())
                .boxed()
                .collect(Collectors.groupingBy(
                        rank -> members.process(rank).placement().machine().equals(own.machine())));
        List<Integer> overTcp = tcpByNearness.getOrDefault(true, List.of());
        if (!overTcp.isEmpty()) {
            warnings.add(
                    "Ranks " + overTcp
                            + " are on this machine, but are reached over TCP. Shared memory needs one IPC namespace, and must not be left out of collectives.ucx.transports");
        }
        if (members.size() > 1) {
            rdmaWarning(Sysfs.LIVE, UcxLibrary::hasRdma, tcpByNearness.containsKey(false))
                    .ifPresent(warnings::add);
        }
        return warnings;
    }

    static Optional<String> rdmaWarning(Sysfs sysfs, BooleanSupplier ucxHasRdma, boolean networkIsTcp) {
        List<String> devices = sysfs.rdmaDevices();
        if (devices.isEmpty()) {
            return Optional.empty();
        }
        String but = "This host has the RDMA devices " + devices + ", but ";
        if (!ucxHasRdma.getAsBoolean()) {
            return Optional.of(but + "the loaded UCX has no module for them. Set collectives.ucx.home to one that has");
        }
        return networkIsTcp
                ? Optional.of(
                        but
                                + "other hosts are reached over TCP. Name one in collectives.ucx.net-devices, and check /dev/infiniband")
                : Optional.empty();
    }
}

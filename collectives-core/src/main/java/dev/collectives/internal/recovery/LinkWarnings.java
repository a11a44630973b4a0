package dev.collectives.internal.recovery;

import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sandbox;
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

/** Finds reasons why a world's links are slower than the hardware allows. */
public final class LinkWarnings {
    private LinkWarnings() {}

    public static List<String> of(Epoch epoch) {
        GroupMembers members = epoch.world().members();
        Placement own = members.process(members.rank()).placement();
        List<String> warnings = new ArrayList<>();
        Map<Boolean, List<Integer>> tcpBySameMachine = members.others()
                .filter(rank -> epoch.world()
                        .engine()
                        .transport()
                        .peer(members.peerId(rank))
                        .isOverTcp())
                .boxed()
                .collect(Collectors.groupingBy(
                        rank -> members.process(rank).placement().machine().equals(own.machine())));
        tcpBySameMachine.getOrDefault(true, List.of()).stream()
                .collect(
                        Collectors.groupingBy(rank -> whyTcp(members.process(rank)), TreeMap::new, Collectors.toList()))
                .forEach((why, ranks) ->
                        warnings.add("Ranks " + ranks + " are on this machine, but are reached over TCP. " + why));
        if (members.size() > 1) {
            epoch.world().engine().transport().links().stream()
                    .flatMap(link -> link.warning().stream())
                    .findFirst()
                    .or(() -> rdmaWarning(Sysfs.LIVE, UcxLibrary::hasRdma, tcpBySameMachine.containsKey(false)))
                    .ifPresent(warnings::add);
        }
        return warnings;
    }

    private static String whyTcp(MemberRecord process) {
        return process.barrierTo(Sandbox.OF_THIS_PROCESS)
                .filter(Sandbox.Barrier.USER::equals)
                .map(_ -> "They and this rank run as different users, and shared memory needs one user or group id")
                .orElse(
                        "Shared memory needs one IPC namespace, and must not be left out of collectives.ucx.transports");
    }

    public static Optional<String> rdmaWarning(Sysfs sysfs, BooleanSupplier ucxHasRdma, boolean networkIsTcp) {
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

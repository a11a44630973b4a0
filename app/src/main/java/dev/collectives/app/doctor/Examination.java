package dev.collectives.app.doctor;

import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.tooling.Check;
import dev.collectives.internal.tooling.HostChecks;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.topology.Sysfs;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.wire.MemberRecord;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The outcomes of one process's checks. The class must keep its name and package: {@code objects().allGather} puts them
 * into the call's signature, which nodes of different releases compare.
 */
record Examination(String process, List<Check> checks) {
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;

    /** Runs all checks. It probes the peers of a running world, or the configured members if there are no peers. */
    static Examination of(String process, CollectivesProperties properties, List<MemberRecord> peers) {
        List<Check> checks = new ArrayList<>(HostChecks.all(Path.of("/proc"), Sysfs.LIVE));
        String bind = properties.getCluster().getBindAddress().strip();
        Optional<String> device = deviceOf(bind);
        checks.add(Check.of(
                "bind address",
                device.isPresent(),
                Check.Result.FAILED,
                bind + device.map(" on "::concat).orElse(" is not this host's"),
                "Set collectives.cluster.bind-address to one of this host's addresses"));
        checks.addAll(UcxChecks.all(properties.getUcx(), device.orElse("lo")));
        checks.add(peers.isEmpty() ? members(properties.getCluster(), device.equals(Optional.of("lo"))) : peers(peers));
        return new Examination(process, checks);
    }

    private static Optional<String> deviceOf(String address) {
        try {
            return NetworkInterfaces.nameOf(InetAddress.getByName(address));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static Check peers(List<MemberRecord> peers) {
        List<String> silent = peers.parallelStream()
                .filter(peer -> LivenessPort.probe(peer) != LivenessPort.Liveness.REACHABLE)
                .map(MemberRecord::process)
                .toList();
        return Check.of(
                "reachability",
                silent.isEmpty(),
                Check.Result.FAILED,
                silent.isEmpty() ? "every other rank answers" : "no answer from " + silent,
                "Open collectives.ucx.port-range between the hosts");
    }

    private static Check members(CollectivesProperties.Cluster cluster, boolean boundToLoopback) {
        List<String> members = cluster.getMembers().stream()
                .filter(member -> !member.isBlank())
                .toList();
        List<Check> seeds = members.parallelStream()
                .map(member -> probeMember(member, cluster.getPort(), boundToLoopback))
                .toList();
        return seeds.stream()
                .filter(door -> door.result() != Check.Result.OK)
                .max(Comparator.comparing(Check::result))
                .orElseGet(() -> Check.ok(
                        "reachability",
                        members.isEmpty()
                                ? "no members are listed, so ranks meet on this host"
                                : "every listed member answers"));
    }

    private static Check probeMember(String member, int defaultPort, boolean boundToLoopback) {
        InetSocketAddress named = HostPort.parse(member, defaultPort).orElse(null);
        if (named == null) {
            return Check.failed("reachability", member + " is no host:port", "Correct collectives.cluster.members");
        }
        InetSocketAddress door = new InetSocketAddress(named.getHostString(), named.getPort());
        if (door.isUnresolved()) {
            return Check.failed("reachability", member + " is an unknown host", "Correct collectives.cluster.members");
        }
        if (boundToLoopback && !door.getAddress().isLoopbackAddress()) {
            return Check.failed(
                    "reachability",
                    member + " is beyond loopback",
                    "Set collectives.cluster.bind-address to this host's address on that network");
        }
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(door, CONNECT_TIMEOUT_MILLIS);
            return Check.ok("reachability", member);
        } catch (ConnectException e) {
            return new Check("reachability", Check.Result.WARNING, "nothing listens at " + member, "Start its process");
        } catch (IOException e) {
            return Check.failed(
                    "reachability", member + " is silent", "Open that port in the firewall, or start the host");
        }
    }
}

package dev.collectives.internal.tooling;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.HostLookup;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.LivenessService;
import dev.collectives.internal.wire.MemberRecord;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks that this process can reach the others. */
final class ReachabilityChecks {
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;

    private ReachabilityChecks() {}

    /** Probes the liveness port of every other rank of a running world. */
    static Check ofPeers(List<MemberRecord> peers, @Nullable Tls tls) {

        List<String> silent = probeAll(
                        peers,
                        peer -> LivenessPort.probe(peer, tls) == LivenessService.Liveness.REACHABLE
                                ? ""
                                : peer.process(),
                        MemberRecord::process)
                .stream()
                .filter(process -> !process.isEmpty())
                .toList();
        return Check.of(
                "reachability",
                silent.isEmpty(),
                Check.Result.FAILED,
                silent.isEmpty() ? "every other rank answers" : "no answer from " + silent,
                "Open collectives.ucx.port-range between the hosts");
    }

    /** Connects to every configured member, and returns the worst outcome. */
    static Check ofMembers(List<String> configured, int defaultPort, boolean boundToLoopback) {
        List<String> members =
                configured.stream().filter(member -> !member.isBlank()).toList();
        List<Check> outcomes = probeAll(
                members, member -> probeMember(member, defaultPort, boundToLoopback), ReachabilityChecks::silent);
        return outcomes.stream()
                .filter(outcome -> outcome.result() != Check.Result.OK)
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
        List<InetAddress> hosts = HostLookup.addressesIfKnown(named.getHostString());
        if (hosts.isEmpty()) {
            return Check.failed("reachability", member + " is an unknown host", "Correct collectives.cluster.members");
        }
        InetSocketAddress address = new InetSocketAddress(hosts.getFirst(), named.getPort());
        if (boundToLoopback && !address.getAddress().isLoopbackAddress()) {
            return Check.failed(
                    "reachability",
                    member + " is beyond loopback",
                    "Set collectives.cluster.bind-address to this host's address on that network");
        }
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address, CONNECT_TIMEOUT_MILLIS);
            return Check.ok("reachability", member);
        } catch (ConnectException e) {
            return new Check("reachability", Check.Result.WARNING, "nothing listens at " + member, "Start its process");
        } catch (IOException e) {
            return silent(member);
        }
    }

    private static Check silent(String member) {
        return Check.failed("reachability", member + " is silent", "Open that port in the firewall, or start the host");
    }

    /** Probes all targets at once. A probe that does not end in time gives the result of {@code unanswered}. */
    private static <T, R> List<R> probeAll(List<T> targets, Function<T, R> probe, Function<T, R> unanswered) {
        List<CompletableFuture<R>> probes = targets.stream()
                .map(target -> CompletableFuture.supplyAsync(() -> probe.apply(target), LibraryThreads::execute))
                .toList();
        try {
            CompletableFuture.allOf(probes.toArray(CompletableFuture<?>[]::new))
                    .get(Timeouts.HOST_LOOKUP.toMillis() + 2 * CONNECT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // Each probe's own outcome is read below.
        }
        return IntStream.range(0, targets.size())
                .mapToObj(index -> probes.get(index).getNow(unanswered.apply(targets.get(index))))
                .toList();
    }
}

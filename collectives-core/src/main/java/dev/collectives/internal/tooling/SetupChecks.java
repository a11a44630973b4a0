package dev.collectives.internal.tooling;

import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.inspect.VersionsReport;
import dev.collectives.internal.topology.HostLookup;
import dev.collectives.internal.topology.NetworkInterfaces;
import dev.collectives.internal.topology.Sysfs;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.Versions;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxSettings;
import dev.collectives.ucx.UcxSetupException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether this process, with these settings, can work as a rank.
 *
 * @param members the configured members, which may be malformed
 * @param port the port of a member that names none
 * @param ucx gives UCX's settings, given the device of the bind address
 * @param link gives the link, or throws {@link InvalidPropertyException}
 */
public record SetupChecks(
        String bindAddress,
        List<String> members,
        int port,
        Function<String, UcxSettings> ucx,
        Supplier<LinkSettings> link) {
    /** Runs all checks in a process that is not a rank. It probes the configured members. */
    public List<Check> run() {
        return run(List.of());
    }

    /** Runs all checks on a rank. It probes the other ranks, or the configured members in a world of one. */
    public List<Check> run(LocalRank rank) {
        return run(rank.peers());
    }

    /**
     * Loads UCX, and returns the versions of the library, its wire format, JUCX and UCX.
     *
     * @param ucxHome the value of {@code collectives.ucx.home}
     * @param unpackDir the value of {@code collectives.ucx.unpack-dir}
     * @param problems is told why UCX cannot be loaded. The other versions are returned either way
     */
    public static String versions(
            @Nullable Path ucxHome, @Nullable Path unpackDir, boolean json, Consumer<String> problems) {
        String loaded = null;
        try {
            UcxLibrary.load(ucxHome, unpackDir);
            loaded = UcxLibrary.version();
        } catch (UcxSetupException e) {
            problems.accept(String.valueOf(e.getMessage()));
        }
        VersionsReport report = VersionsReport.of(Versions.withUcx(loaded));
        return json ? report.json() : report.text();
    }

    private List<Check> run(List<MemberRecord> peers) {
        LinkSettings chosen;
        try {
            chosen = link.get();
        } catch (InvalidPropertyException e) {
            return List.of(Check.failed("link", e.problem(), e.fix()));
        }
        List<Check> checks = new ArrayList<>(HostChecks.ofJvm(chosen.isNative()));
        if (chosen.isNative()) {
            checks.addAll(HostChecks.ofLinux(Path.of("/proc"), Sysfs.LIVE));
            checks.add(CudaCheck.of(Sysfs.LIVE));
        }
        checks.add(Check.ok("link", chosen.describe()));
        Optional.ofNullable(chosen.tls()).ifPresent(tls -> checks.add(TlsCheck.of(tls, Instant.now())));

        Optional<String> device = deviceOf(bindAddress);
        checks.add(Check.of(
                "bind address",
                device.isPresent(),
                Check.Result.FAILED,
                bindAddress + device.map(" on "::concat).orElse(" is not this host's"),
                "Set collectives.cluster.bind-address to one of this host's addresses"));
        String defaultDevice = device.orElse("lo");
        if (chosen.isNative()) {
            checks.addAll(UcxChecks.all(ucx.apply(defaultDevice), defaultDevice));
        }
        checks.add(
                peers.isEmpty()
                        ? ReachabilityChecks.ofMembers(members, port, device.equals(Optional.of("lo")))
                        : ReachabilityChecks.ofPeers(peers, chosen.tls()));
        return checks;
    }

    private static Optional<String> deviceOf(String address) {
        return HostLookup.addressesIfKnown(address).stream().findFirst().flatMap(NetworkInterfaces::nameOf);
    }
}

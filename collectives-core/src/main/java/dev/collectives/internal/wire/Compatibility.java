package dev.collectives.internal.wire;

import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.topology.Sandbox;
import dev.collectives.ucx.UcxQuirks;
import java.util.List;
import java.util.Optional;

/** Checks from their records whether two processes can work together, before they connect. */
public final class Compatibility {
    private Compatibility() {}

    /** Returns why the two cannot work together and what to do about it, or empty if they can. */
    public static Optional<String> conflict(MemberRecord first, MemberRecord second) {
        if (first.capabilities().wireWith(second.capabilities()).isEmpty()) {
            return Optional.of("%s, but %s. Upgrade by way of a release between them"
                    .formatted(
                            first.capabilities().describeWire(),
                            second.capabilities().describeWire()));
        }
        if (first.capabilities().ucx().isEmpty() || second.capabilities().ucx().isEmpty()) {
            return Optional.empty();
        }
        // Processes with a barrier between them connect as those of two hosts do, but always by address.
        return second.sandbox().flatMap(first::barrierTo).isPresent()
                ? UcxQuirks.conflict(end(first).byAddress(), end(second).byAddress(), UcxQuirks.IpcNamespace.SEPARATE)
                : UcxQuirks.conflict(end(first), end(second), ipc(first.placement(), second.placement()));
    }

    /**
     * Returns a key that is equal for processes with the same conflicts, so that a caller need not check every pair.
     */
    public static Object key(MemberRecord process) {
        Capabilities capabilities = process.capabilities();
        return List.of(
                capabilities.oldestWire(),
                capabilities.newestWire(),
                end(process),
                process.placement().memory(),
                process.sandbox().map(Sandbox::pidNamespace),
                process.sandbox().map(Sandbox::user));
    }

    private static UcxQuirks.IpcNamespace ipc(Placement first, Placement second) {
        if (!first.memory().equals(second.memory())) {
            return UcxQuirks.IpcNamespace.SEPARATE;
        }
        return first.isInRootIpcNamespace() ? UcxQuirks.IpcNamespace.HOST : UcxQuirks.IpcNamespace.CONTAINER;
    }

    private static UcxQuirks.PeerSetup end(MemberRecord process) {
        UcxAddress ucxAddress = process.ucxAddress();
        return new UcxQuirks.PeerSetup(
                process.capabilities().ucx(),
                !ucxAddress.host().isEmpty(),
                ucxAddress.loopbackOnly(),
                ucxAddress.tcpOnly());
    }
}

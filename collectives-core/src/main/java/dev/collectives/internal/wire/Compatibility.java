package dev.collectives.internal.wire;

import dev.collectives.internal.topology.Placement;
import dev.collectives.ucx.UcxQuirks;
import java.util.List;
import java.util.Optional;

/** Checks from their records whether two processes can work together, before they connect. */
public final class Compatibility {
    private Compatibility() {}

    /** Returns why the two cannot work together and what to do about it, or empty if they can. */
    public static Optional<String> conflict(MemberRecord first, MemberRecord second) {
        if (first.abilities().wireWith(second.abilities()).isEmpty()) {
            return Optional.of("%s, but %s. Upgrade by way of a release between them"
                    .formatted(
                            first.abilities().describeWire(), second.abilities().describeWire()));
        }
        return UcxQuirks.conflict(end(first), end(second), ipc(first.placement(), second.placement()));
    }

    /**
     * Returns a key that is equal for processes with the same conflicts, so that a caller need not check every pair.
     */
    public static Object key(MemberRecord process) {
        Abilities abilities = process.abilities();
        return List.of(
                abilities.oldestWire(),
                abilities.newestWire(),
                end(process),
                process.placement().memory());
    }

    private static UcxQuirks.Ipc ipc(Placement first, Placement second) {
        if (!first.memory().equals(second.memory())) {
            return UcxQuirks.Ipc.APART;
        }
        return first.isInRootIpcNamespace() ? UcxQuirks.Ipc.THE_HOSTS : UcxQuirks.Ipc.A_CONTAINERS;
    }

    private static UcxQuirks.End end(MemberRecord process) {
        Contact contact = process.contact();
        return new UcxQuirks.End(
                process.abilities().ucx(), !contact.host().isEmpty(), contact.loopbackOnly(), contact.tcpOnly());
    }
}

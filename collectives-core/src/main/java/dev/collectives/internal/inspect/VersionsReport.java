package dev.collectives.internal.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.CollectiveVersions;
import org.jspecify.annotations.Nullable;

/** This process's versions. */
public record VersionsReport(
        String library,
        int wire,
        int oldestWire,
        String jucx,
        @Nullable String ucx) implements Report {
    public static VersionsReport of(CollectiveVersions versions) {
        return new VersionsReport(
                versions.library(), versions.wire(), versions.oldestWire(), versions.jucx(), versions.ucx());
    }

    @Override
    public String text() {
        return new TextTable("library", library)
                .row("wire", oldestWire == wire ? String.valueOf(wire) : oldestWire + " to " + wire)
                .row("JUCX", jucx)
                .row("UCX", requireNonNullElse(ucx, "not loaded"))
                .toString();
    }
}

package dev.collectives.internal.inspect;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.StagingRegistrations;
import dev.collectives.internal.transport.AttachmentCache;
import dev.collectives.internal.transport.Transport;
import dev.collectives.ucx.UcxRcache;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This rank's cache of its peers' shared buffers and device memory, and UCX's registration caches.
 *
 * @param ucx null if UCX is not loaded, or does not report its caches
 */
public record RcacheReport(
        AttachmentCache.Statistics attachments,
        @Nullable List<UcxRcache> ucx,
        AttachmentCache.Statistics deviceHandles,
        StagingRegistrations staging)
        implements Report {
    static RcacheReport of(Transport transport) {
        return new RcacheReport(
                transport.attachments(),
                transport.links().stream().anyMatch(link -> link.kind() == LinkKind.UCX)
                        ? UcxRcache.read().orElse(null)
                        : null,
                transport.deviceHandles(),
                transport.stagingRegistrations());
    }

    @Override
    public String text() {
        TextTable theirs = new TextTable("name", "regions", "bytes", "hits");
        requireNonNullElse(ucx, List.<UcxRcache>of())
                .forEach(cache -> theirs.row(
                        cache.name(),
                        Objects.toString(cache.regions(), TextTable.UNAVAILABLE),
                        Objects.toString(cache.bytes(), TextTable.UNAVAILABLE),
                        TextTable.UNAVAILABLE));
        return "Attached shared buffers\n" + table(attachments) + "\n\nOpened device memory\n" + table(deviceHandles)
                + "\n\nRegistered staging buffers\n"
                + new TextTable("buffers", "bytes", "failures")
                        .row(staging.buffers(), staging.bytes(), staging.failures())
                + "\n\nUCX's registration caches\n" + (ucx == null ? TextTable.UNAVAILABLE : theirs);
    }

    private static TextTable table(AttachmentCache.Statistics own) {
        return new TextTable("buffers", "bytes", "hits", "misses", "evictions", "invalidations", "fallbacks")
                .row(
                        own.count() + " of " + own.limits().count(),
                        own.bytes() + " of " + own.limits().bytes(),
                        own.hits(),
                        own.misses(),
                        own.evictions(),
                        own.invalidations(),
                        own.fallbacks());
    }
}

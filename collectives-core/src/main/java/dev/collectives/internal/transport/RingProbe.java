package dev.collectives.internal.transport;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxWorker;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether one process can map another's memory. Each process has a page that starts with its own address, so a
 * mapping of any other memory fails the test.
 */
final class RingProbe {
    private final UcxWorker worker;
    private final Set<Peer> mapped = new HashSet<>();
    private @Nullable RemoteMemory own;

    RingProbe(UcxWorker worker) {
        this.worker = worker;
    }

    /** Returns this process's page, or throws {@link UcxException} if it cannot be allocated. The worker frees it. */
    RemoteMemory own() {
        if (own == null) {
            UcxMemory page = worker.allocate(Long.BYTES);
            AddressSpace.set(page.address(), page.address());
            own = new RemoteMemory(page.address(), page.key());
        }
        return own;
    }

    /** Returns why this process cannot map a peer's page, or an empty string if it can. */
    String problemWith(Peer peer, RemoteMemory theirs) {
        if (mapped.contains(peer)) {
            return "";
        }
        try (UcxAttachment page = peer.attach(theirs.address(), theirs.key())) {
            if (AddressSpace.get(page.address()) != theirs.address()) {
                return "UCX maps other memory than the peer's";
            }
            mapped.add(peer);
            return "";
        } catch (UcxException e) {
            return String.valueOf(e.getMessage());
        }
    }
}

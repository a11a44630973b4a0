package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether one process can map another's memory. Each process has a page that starts with its own address, so a
 * mapping of any other memory fails the test.
 */
final class RingProbe {
    private final Set<LinkPeer> mapped = new HashSet<>();
    private @Nullable RemoteMemory own;

    /** Returns this process's page, or throws {@link UcxException} if it cannot be allocated. The mapper frees it. */
    RemoteMemory own(MemoryMapper mapper) {
        if (own == null) {
            UcxMemory page = mapper.allocate(Long.BYTES);
            AddressSpace.set(page.address(), page.address());
            own = new RemoteMemory(page.address(), page.key());
        }
        return own;
    }

    /** Throws {@link LinkFailure} with the reason if this process cannot map a peer's page. */
    void requireMappable(MemoryMapper mapper, LinkPeer peer, RemoteMemory theirs) {
        if (mapped.contains(peer)) {
            return;
        }
        try (UcxAttachment page = mapper.attach(peer, theirs.address(), theirs.key())) {
            if (AddressSpace.get(page.address()) != theirs.address()) {
                throw new LinkFailure(peer.id(), "UCX maps other memory than the peer's");
            }
            mapped.add(peer);
        } catch (UcxException e) {
            throw new LinkFailure(peer.id(), String.valueOf(e.getMessage()));
        }
    }

    void forget(LinkPeer peer) {
        mapped.remove(peer);
    }
}

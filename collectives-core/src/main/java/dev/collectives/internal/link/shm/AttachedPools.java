package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;

/** This rank's mappings of its peers' {@link RingPool}s. Each lasts until its peer is gone and no ring in it is read. */
final class AttachedPools {
    private final Map<LinkPeer, AttachedPool> byPeer = new HashMap<>();

    /** One peer's pool. */
    static final class AttachedPool {
        final MemorySegment memory;
        private final UcxAttachment attachment;

        /** The readers, and the peer itself while it is there. */
        private int users = 1;

        private AttachedPool(UcxAttachment attachment, long bytes) {
            this.attachment = attachment;
            memory = AddressSpace.slice(attachment.address(), bytes);
        }

        void retain() {
            users++;
        }

        void release() {
            if (--users == 0) {
                attachment.close();
            }
        }
    }

    /** Maps the pool that a request names, unless it is mapped. Throws {@link UcxException} if that fails. */
    AttachedPool attach(MemoryMapper mapper, LinkPeer owner, Open request) {
        return byPeer.computeIfAbsent(
                owner,
                _ -> new AttachedPool(
                        mapper.attach(
                                owner, request.ring().address(), request.ring().key()),
                        request.place().poolBytes()));
    }

    void gone(LinkPeer owner) {
        AttachedPool pool = byPeer.remove(owner);
        if (pool != null) {
            pool.release();
        }
    }
}

package dev.collectives.internal.link;

import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;

/** Allocates memory that other processes on this host can map, and maps theirs. */
public interface MemoryMapper {
    /** Throws {@link UcxException} if the memory cannot be allocated. */
    UcxMemory allocate(long bytes);

    /** Maps memory of a peer whose connection is established, or throws {@link UcxException}. */
    UcxAttachment attach(LinkPeer owner, long address, byte[] key);

    StagingRegistrations stagingRegistrations();
}

package dev.collectives.internal.link;

/**
 * Produces or takes the bytes of a {@link Transfer} that are no plain copy of memory. It works on each fragment where
 * the link keeps it, so it overlaps with the transfer of the others. Offsets count the transfer's bytes.
 */
public interface Encoding {
    void encode(long offset, long address, long bytes);

    void decode(long offset, long address, long bytes);

    /** Returns the bytes of memory that the transfer's first bytes stand for. */
    long memoryBytes(long bytes);

    /** Returns how many of the transfer's bytes depend only on the first bytes of memory. */
    long bytesWithin(long memoryBytes);
}

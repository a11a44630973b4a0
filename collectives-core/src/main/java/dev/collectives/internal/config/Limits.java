package dev.collectives.internal.config;

/**
 * Bounds the memory that a programming mistake can make a rank hold.
 *
 * @param objectBytes the longest encoding of one object, or of one committed state
 * @param queuedCalls the most calls of one group that may wait for their turn, and the most pending messages
 * @param queuedJobs the most jobs that may wait on the rank where they were submitted
 * @param sharedMemoryBytes the shared memory that a rank sets aside for the channels of all its groups
 */
public record Limits(int objectBytes, int queuedCalls, int queuedJobs, long sharedMemoryBytes) {
    public static final Limits DEFAULT = Settings.DEFAULT.limits();

    /** Creates limits with the default for shared memory. */
    public Limits(int objectBytes, int queuedCalls, int queuedJobs) {
        this(objectBytes, queuedCalls, queuedJobs, DEFAULT.sharedMemoryBytes);
    }

    /** Throws {@link IllegalArgumentException} if an object's encoding is too long. */
    public byte[] requireFit(byte[] encoded) {
        requireFit(encoded.length);
        return encoded;
    }

    public void requireFit(long bytes) {
        if (bytes < 0 || bytes > objectBytes) {
            throw new IllegalArgumentException(
                    "An object has %d bytes when encoded, but collectives.limits.object-size allows %d"
                            .formatted(bytes, objectBytes));
        }
    }
}

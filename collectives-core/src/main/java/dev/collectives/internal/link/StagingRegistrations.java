package dev.collectives.internal.link;

/**
 * The staging buffers that have been registered with UCX. Each is registered once, and kept until the world closes.
 *
 * @param failures how many more could not be registered, and are used without it
 */
public record StagingRegistrations(long buffers, long bytes, long failures) {
    public static final StagingRegistrations NONE = new StagingRegistrations(0, 0, 0);
}

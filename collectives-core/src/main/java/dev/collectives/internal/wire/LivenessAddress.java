package dev.collectives.internal.wire;

/**
 * The address of the TCP port that a process keeps open while it lives.
 *
 * @param host an IP address, as text
 * @param network equal for processes that share a loopback interface. It is empty on the socket link
 */
public record LivenessAddress(String host, int port, String network) {
    /** The address of a process that has no peers. */
    public static final LivenessAddress NONE = new LivenessAddress("", 0, "");
}

package dev.collectives.internal.wire;

/**
 * The TCP port that a process holds for as long as it lives.
 *
 * @param host an IP address, as text
 * @param network equal for processes that have one and the same loopback interface
 */
public record BeaconAddress(String host, int port, String network) {
    /** Of a process that has no peers. */
    public static final BeaconAddress NONE = new BeaconAddress("", 0, "");
}

package dev.collectives.internal.link;

/** Thrown when the next message on a channel has another signature than the transfer that waits for it. */
public final class SignatureMismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int peerId;
    private final long expectedBytes;
    private final long sentBytes;

    public SignatureMismatch(int peerId, Transfer expected, long signature) {
        this.peerId = peerId;
        expectedBytes = expected.length();
        sentBytes = (signature - expected.signature() + expected.length()) & Transfer.SIGNATURE_MASK;
    }

    public int peerId() {
        return peerId;
    }

    public long expectedBytes() {
        return expectedBytes;
    }

    /** Returns the sender's length. The value is meaningful only if the two calls differ in nothing else. */
    public long sentBytes() {
        return sentBytes;
    }
}

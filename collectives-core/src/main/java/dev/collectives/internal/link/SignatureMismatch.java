package dev.collectives.internal.link;

/** A message does not belong to the transfer that waits for it. */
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

    /** The sender's length. It means that only if the two calls are otherwise the same. */
    public long sentBytes() {
        return sentBytes;
    }
}

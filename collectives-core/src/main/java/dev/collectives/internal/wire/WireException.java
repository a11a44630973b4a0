package dev.collectives.internal.wire;

/** Thrown when bytes from another rank are damaged, or have a version that this release cannot read. */
public final class WireException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public WireException(String message) {
        super(message);
    }
}

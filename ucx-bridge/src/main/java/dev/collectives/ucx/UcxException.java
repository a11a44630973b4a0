package dev.collectives.ucx;

/** UCX refused or failed an operation. */
public final class UcxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    UcxException(String message) {
        super(message);
    }
}

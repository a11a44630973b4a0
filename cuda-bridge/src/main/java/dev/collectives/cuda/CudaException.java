package dev.collectives.cuda;

/** Says that the driver is missing, has returned an error, or does not know an address as device memory. */
public final class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CudaException(String message) {
        super(message);
    }
}

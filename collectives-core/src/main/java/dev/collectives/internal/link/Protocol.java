package dev.collectives.internal.link;

import java.util.Locale;

/**
 * The ways in which a transfer can move. The sender chooses one, and a receiver accepts each of them into any kind of
 * memory. Reports print these names in lower case.
 */
public enum Protocol {
    /** The payload travels in the same cache line as its header in the ring. */
    INLINE,
    /** The sender copies the payload into the ring, and the receiver copies or reduces it from there. */
    COPY,
    /** Zero copy: the receiver reads the sender's shared buffer in place. */
    LEND,
    /** UCX sends straight from the user's memory. */
    DIRECT,
    /** The sender copies the payload into a staging buffer, and UCX sends that. */
    STAGED,
    /** Device memory passes through the host in fragments, whose download, transfer and upload overlap. */
    PIPELINE,
    /** The receiver opens the sender's device memory, and copies from it on the device. */
    IPC,
    /** UCX gets a list of the runs of a scattered view, and sends straight from them. */
    IOV;

    boolean sends(SendKey.MemoryKind memory) {
        return this == DIRECT || (this == PIPELINE || this == IPC) == (memory == SendKey.MemoryKind.DEVICE);
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

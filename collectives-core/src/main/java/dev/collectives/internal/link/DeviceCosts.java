package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;

/** The costs of copies with a GPU. They are nominal figures for PCIe 4, and no profile measures them. */
public final class DeviceCosts {
    /** It covers queueing a copy, and noticing that it is done. */
    private static final double NANOS_PER_COPY = 8000;

    private static final double NANOS_PER_BYTE_OVER_PCIE = 1 / 24.0;
    private static final double NANOS_PER_BYTE_BETWEEN_DEVICES = 1 / 100.0;

    public static final Estimate DOWNLOAD = Estimate.of("download", NANOS_PER_COPY, NANOS_PER_BYTE_OVER_PCIE);
    public static final Estimate UPLOAD = Estimate.of("upload", NANOS_PER_COPY, NANOS_PER_BYTE_OVER_PCIE);
    public static final Estimate ON_DEVICE =
            Estimate.of("copy on the device", NANOS_PER_COPY, NANOS_PER_BYTE_BETWEEN_DEVICES);

    private DeviceCosts() {}
}

package dev.collectives.cuda;

import java.util.Optional;

/**
 * One allocation of device memory.
 *
 * @param id never names another allocation of this process, whereas the address may
 * @param isManaged whether the driver moves it between host and device, so that it cannot be shared by its address
 */
public record DeviceAllocation(Gpu gpu, long id, long base, long bytes, boolean isManaged) {
    // These are values of CUpointer_attribute.
    private static final int MEMORY_TYPE = 2;
    private static final int BUFFER_ID = 7;
    private static final int IS_MANAGED = 8;
    private static final int DEVICE_ORDINAL = 9;
    private static final int RANGE_START = 11;
    private static final int RANGE_SIZE = 12;

    private static final int MEMORY_TYPE_DEVICE = 2;
    private static final String GET = "cuPointerGetAttribute";

    /** Returns the allocation that holds an address, or empty if that is host memory or has been freed. */
    public static Optional<DeviceAllocation> at(long address) {
        Driver driver = Driver.get();
        long type = Driver.result(out -> {
            int status = driver.tryCall(GET, out, MEMORY_TYPE, address, 0);
            driver.check(GET, status == Driver.INVALID_VALUE ? Driver.SUCCESS : status);
        });
        if (type != MEMORY_TYPE_DEVICE) {
            return Optional.empty();
        }
        Gpu gpu = Gpu.of((int) driver.get(GET, DEVICE_ORDINAL, address));
        return Optional.of(new DeviceAllocation(
                gpu,
                gpu.get(GET, BUFFER_ID, address),
                gpu.get(GET, RANGE_START, address),
                gpu.get(GET, RANGE_SIZE, address),
                gpu.get(GET, IS_MANAGED, address) != 0));
    }
}

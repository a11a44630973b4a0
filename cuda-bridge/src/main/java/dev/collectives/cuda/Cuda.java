package dev.collectives.cuda;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What the driver says of itself and its devices. None of this creates a context, which takes memory on the GPU. */
public final class Cuda {
    /** A device that this process may use. The bus id is in lower case, as Linux names it. */
    public record DeviceInfo(int ordinal, String name, String busId, long bytes) {}

    private Cuda() {}

    /** Returns the newest version of CUDA that the driver supports, such as {@code 12.8}. */
    public static String version() {
        long version = Driver.get().get("cuDriverGetVersion", 0, 0);
        return version / 1000 + "." + version % 1000 / 10;
    }

    public static List<DeviceInfo> devices() {
        Driver driver = Driver.get();
        return IntStream.range(0, (int) driver.get("cuDeviceGetCount", 0, 0))
                .mapToObj(ordinal -> {
                    int device = (int) driver.get("cuDeviceGet", ordinal, 0);
                    return new DeviceInfo(
                            ordinal,
                            driver.text("cuDeviceGetName", device),
                            driver.text("cuDeviceGetPCIBusId", device).toLowerCase(Locale.ROOT),
                            driver.get("cuDeviceTotalMem_v2", device, 0));
                })
                .toList();
    }

    /** Loads the driver. */
    public static void require() {
        Driver.get();
    }
}

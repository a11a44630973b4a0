package dev.collectives.internal.tooling;

import dev.collectives.cuda.Cuda;
import dev.collectives.cuda.CudaException;
import dev.collectives.internal.topology.Device;
import dev.collectives.internal.topology.Sysfs;
import java.util.stream.Collectors;

/** Reports CUDA's driver and its devices. Their absence matters only on a host that has a GPU. */
final class CudaCheck {
    private CudaCheck() {}

    static Check of(Sysfs sysfs) {
        try {
            return Check.ok(
                    "CUDA",
                    Cuda.devices().stream()
                            .map(gpu -> "%s at %s with %d MiB".formatted(gpu.name(), gpu.busId(), gpu.bytes() >> 20))
                            .collect(Collectors.joining(", ", Cuda.version() + ": ", "")));
        } catch (CudaException e) {
            boolean hasGpu = Device.all(sysfs).stream().anyMatch(device -> device.kind() == Device.Kind.GPU);
            return Check.of(
                    "CUDA",
                    !hasGpu,
                    Check.Result.WARNING,
                    hasGpu ? String.valueOf(e.getMessage()) : "no driver and no GPU",
                    "Device buffers need NVIDIA's driver. Host buffers do not");
        }
    }
}

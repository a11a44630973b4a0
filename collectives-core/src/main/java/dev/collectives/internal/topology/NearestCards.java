package dev.collectives.internal.topology;

import dev.collectives.cuda.Cuda;
import dev.collectives.cuda.CudaException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses the network devices that are nearest to a rank's GPU on the PCIe tree. */
public final class NearestCards {
    private NearestCards() {}

    /** Returns all the names unless the process sees exactly one GPU, as it does with {@code CUDA_VISIBLE_DEVICES}. */
    public static List<String> toOwnGpu(List<String> names, int count, Sysfs sysfs) {
        List<Device> devices = Device.all(sysfs);
        try {
            List<Cuda.DeviceInfo> gpus =
                    devices.stream().anyMatch(device -> device.kind() == Device.Kind.GPU) ? Cuda.devices() : List.of();
            return gpus.size() == 1 ? to(gpus.getFirst().busId(), names, count, devices) : names;
        } catch (CudaException withoutDriver) {
            return names;
        }
    }

    /**
     * Keeps the {@code count} nearest of the named cards, and any that is as near as those. It also keeps each name that
     * is no card of the tree, such as that of a bond.
     */
    static List<String> to(String busId, List<String> names, int count, List<Device> devices) {
        Map<String, Double> bandwidths = new HashMap<>();
        for (Device gpu : devices) {
            if (gpu.kind() == Device.Kind.GPU && gpu.name().equals(busId)) {
                for (Device card : devices) {
                    // An RDMA device is named with its port, as in mlx5_0:1.
                    names.stream()
                            .filter(name -> name.split(":", 2)[0].equals(card.name()))
                            .forEach(name -> bandwidths.put(name, card.bandwidthTo(gpu)));
                }
            }
        }
        double least = bandwidths.values().stream()
                .sorted(Comparator.reverseOrder())
                .limit(count)
                .min(Comparator.naturalOrder())
                .orElse(0.0);
        return names.stream()
                .filter(name -> bandwidths.getOrDefault(name, least) >= least)
                .toList();
    }
}

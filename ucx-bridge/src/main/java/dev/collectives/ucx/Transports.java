package dev.collectives.ucx;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Says which of UCX's transports its settings leave it on this host.
 *
 * @param names the entries of {@code UCX_TLS}. Like {@code devices}, they are exclusions if the first begins with ^
 * @param devices the entries of {@code UCX_NET_DEVICES}
 * @param rdmaPorts this host's, as in {@code mlx5_0:1}
 */
record Transports(List<String> names, List<String> devices, List<String> rdmaPorts) {
    private static final Pattern RDMA = Pattern.compile("\\\\?(ib|srd|[rd]c(_\\w+)?|ud(_\\w+)?)(:aux)?");
    private static final Pattern SHARED_MEMORY = Pattern.compile("\\\\?(sm|shm|mm|sysv|posix|xpmem)");
    private static final Pattern TCP = Pattern.compile("\\\\?tcp");

    /** Returns whether the settings name a transport or a device of RDMA, as opposed to just allowing it. */
    boolean asksForRdma() {
        return (!excludes(names) && has(RDMA))
                || (!excludes(devices) && devices.stream().anyMatch(this::isRdmaDevice));
    }

    boolean mayUseRdma() {
        boolean allowed = excludes(names) ? !has(Pattern.compile("ib")) : allows(RDMA);
        return allowed
                && !rdmaPorts.isEmpty()
                && (excludes(devices)
                        || devices.contains("all")
                        || devices.stream().anyMatch(this::isRdmaDevice));
    }

    boolean mayUseTcp() {
        return allows(TCP) && (excludes(devices) || !devices.stream().allMatch(this::isRdmaDevice));
    }

    boolean mayUseSharedMemory() {
        return excludes(names) ? !has(Pattern.compile("sm|shm|mm")) : allows(SHARED_MEMORY);
    }

    /** Returns the value of {@code UCX_TLS} that leaves RDMA out of settings that do not ask for it. */
    String withoutRdma() {
        return excludes(names) ? String.join(",", names) + ",ib" : "^ib";
    }

    private boolean allows(Pattern kind) {
        return names.contains("all") || has(kind) != excludes(names);
    }

    private boolean has(Pattern kind) {
        return names.stream()
                .anyMatch(name -> kind.matcher(name.replace("^", "")).matches());
    }

    private boolean isRdmaDevice(String name) {
        return rdmaPorts.stream().anyMatch(port -> port.equals(name) || port.startsWith(name + ":"));
    }

    private static boolean excludes(List<String> list) {
        return list.getFirst().startsWith("^");
    }
}

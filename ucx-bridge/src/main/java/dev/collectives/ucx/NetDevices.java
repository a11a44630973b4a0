package dev.collectives.ucx;

import java.io.File;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Checks the names of network devices. UCX only warns of a wrong name, and later fails to reach its peers. */
final class NetDevices {
    private NetDevices() {}

    static void check(List<String> names) {
        if (names.contains("all") || names.getFirst().startsWith("^")) {
            return;
        }
        Set<String> valid = new TreeSet<>(rdmaPorts());
        valid.addAll(interfaces());
        for (String name : names) {
            if (!valid.contains(name) && valid.stream().noneMatch(port -> port.startsWith(name + ":"))) {
                throw new UcxSetupException(
                        "This host has no network device '" + name + "'.",
                        "Set collectives.ucx.net-devices to some of: " + String.join(", ", valid) + ".");
            }
        }
    }

    /**
     * Checks that UCX may use the listener's interface, because it rejects clients that arrive through any other
     * device. A list with an RDMA port always passes, since a port's name differs from that of its interface.
     */
    static void requireListenerAmong(List<String> names, String listening) {
        if (names.stream()
                .noneMatch(name -> name.equals(listening)
                        || name.equals("all")
                        || name.startsWith("^")
                        || !interfaces().contains(name))) {
            throw new UcxSetupException(
                    "With collectives.ucx.connect=socket, UCX listens on %s, but may use only %s."
                            .formatted(listening, names),
                    "Add it to collectives.ucx.net-devices, or change collectives.cluster.bind-address.");
        }
    }

    private static List<String> interfaces() {
        try {
            List<String> names = new ArrayList<>();
            for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                names.add(device.getName());
            }
            return names;
        } catch (SocketException none) {
            return List.of();
        }
    }

    static List<String> rdmaPorts() {
        List<String> ports = new ArrayList<>();
        for (String device : entries("/sys/class/infiniband")) {
            for (String port : entries("/sys/class/infiniband/" + device + "/ports")) {
                ports.add(device + ":" + port);
            }
        }
        return ports;
    }

    private static List<String> entries(String directory) {
        String[] names = new File(directory).list();
        return names == null ? List.of() : List.of(names);
    }
}

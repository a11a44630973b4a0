package dev.collectives.internal.topology;

import static java.util.stream.Collectors.joining;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Optional;

/** This host's network interfaces. */
public final class NetworkInterfaces {

    private NetworkInterfaces() {}

    /** Returns the name, as UCX knows it, of the interface that has this address. */
    public static Optional<String> nameOf(InetAddress address) {
        if (address.isLoopbackAddress()) {
            return Optional.of("lo"); // It has all of 127.0.0.0/8, but lists only one address.
        }
        try {
            return Optional.ofNullable(NetworkInterface.getByInetAddress(address))
                    .map(found -> found.isVirtual() ? found.getParent() : found)
                    .map(NetworkInterface::getName);
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns an address as other hosts can use it, which is without its zone. */
    public static String literal(InetAddress address) {
        return address.getHostAddress().replaceFirst("%.*", "");
    }

    public static String describe() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(device -> device.inetAddresses()
                            .filter(address -> !address.isLinkLocalAddress())
                            .map(address -> "%s (%s)".formatted(literal(address), device.getName())))
                    .collect(joining(", "));
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }
}

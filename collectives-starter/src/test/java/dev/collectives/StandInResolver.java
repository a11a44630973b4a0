package dev.collectives;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolverProvider;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Answers the lookups of the names that tests have made, so that none of them reaches a name server. */
public final class StandInResolver extends InetAddressResolverProvider {
    private static final Map<String, CompletableFuture<Void>> ANSWERS = new ConcurrentHashMap<>();

    /** A name whose lookups block and ignore interrupts, as the system's do, until it resolves to loopback. */
    public static final class SilentName implements AutoCloseable {
        public final String host = UUID.randomUUID() + ".test";

        public SilentName() {
            ANSWERS.put(host, new CompletableFuture<>());
        }

        public void resolve() {
            ANSWERS.get(host).complete(null);
        }

        @Override
        public void close() {
            resolve();
        }
    }

    @Override
    public InetAddressResolver get(Configuration configuration) {
        InetAddressResolver system = configuration.builtinResolver();
        return new InetAddressResolver() {
            @Override
            public Stream<InetAddress> lookupByName(String host, LookupPolicy policy) throws UnknownHostException {
                if (!ANSWERS.containsKey(host)) {
                    return system.lookupByName(host, policy);
                }
                ANSWERS.get(host).join();
                return Stream.of(InetAddress.getByAddress(host, new byte[] {127, 0, 0, 1}));
            }

            @Override
            public String lookupByAddress(byte[] address) throws UnknownHostException {
                return system.lookupByAddress(address);
            }
        };
    }

    @Override
    public String name() {
        return "stand-in";
    }
}

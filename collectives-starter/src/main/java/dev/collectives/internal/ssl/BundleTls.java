package dev.collectives.internal.ssl;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.net.Tls;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;

/** Finds the SSL bundle that {@code collectives.tls.bundle} names. */
public final class BundleTls {
    private BundleTls() {}

    /**
     * Returns null if no bundle is named. Once the bundle has been reloaded, new connections use its new content.
     *
     * @throws InvalidPropertyException if there is no such bundle, or it cannot be used
     */
    public static @Nullable Tls of(@Nullable String property, BeanFactory beans) {
        if (property == null || property.isBlank()) {
            return null;
        }
        String name = property.strip();
        SslBundles bundles = beans.getBeanProvider(SslBundles.class).getIfAvailable();
        if (bundles == null || !bundles.getBundleNames().contains(name)) {
            throw new InvalidPropertyException(
                    "collectives.tls.bundle is '%s', but there is no SSL bundle of that name.".formatted(name),
                    "Define it under spring.ssl.bundle.pem.%s or spring.ssl.bundle.jks.%s.".formatted(name, name));
        }
        SslBundle bundle = bundles.getBundle(name);
        AtomicReference<SSLContext> context = new AtomicReference<>(contextOf(name, bundle));
        bundles.addBundleUpdateHandler(name, reloaded -> context.set(contextOf(name, reloaded)));
        String[] ciphers = bundle.getOptions().getCiphers();
        return new Tls(() -> requireNonNull(context.get()), ciphers == null ? List.of() : List.of(ciphers));
    }

    private static SSLContext contextOf(String name, SslBundle bundle) {
        try {
            if (bundle.getStores().getKeyStore() != null && bundle.getStores().getTrustStore() == null) {
                throw new InvalidPropertyException(
                        "The SSL bundle '%s' has no trust store, so any certificate from a public authority would admit a process."
                                .formatted(name),
                        "Give it a trust store that holds only the authority of your ranks.");
            }
            return bundle.createSslContext();
        } catch (IllegalStateException | UncheckedIOException e) {
            throw new InvalidPropertyException(
                    "The SSL bundle '%s' cannot be read: %s."
                            .formatted(
                                    name,
                                    NestedExceptionUtils.getMostSpecificCause(e).getMessage()),
                    "Check its files and its passwords.");
        }
    }
}

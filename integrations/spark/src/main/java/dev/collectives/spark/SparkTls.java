package dev.collectives.spark;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.config.Property;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.spark.SparkFiles;

/** Reads the key store that {@code spark.collectives.tls.*} names. These settings exist only in Spark. */
final class SparkTls {
    private static final String PREFIX = Property.PREFIX + ".tls.";
    private static final String KEY_STORE = PREFIX + "key-store";
    private static final String TRUST_STORE = PREFIX + "trust-store";
    private static final String PASSWORD = "-password";

    private SparkTls() {}

    static boolean isSetting(String name) {
        return List.of(KEY_STORE, KEY_STORE + PASSWORD, TRUST_STORE, TRUST_STORE + PASSWORD)
                .contains(name);
    }

    /** Returns nothing if none of the settings is there, and throws {@link IllegalArgumentException} if they cannot work. */
    static Optional<SSLContext> context(Map<String, String> settings) {
        if (settings.keySet().stream().noneMatch(SparkTls::isSetting)) {
            return Optional.empty();
        }
        if (!settings.containsKey(KEY_STORE)) {
            throw new IllegalArgumentException(
                    "spark.%s is not set, though another setting of TLS is".formatted(KEY_STORE));
        }
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(load(settings, KEY_STORE), password(settings, KEY_STORE));
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(load(settings, settings.containsKey(TRUST_STORE) ? TRUST_STORE : KEY_STORE));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return Optional.of(context);
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(
                    "The key in spark.%s cannot be used: %s".formatted(KEY_STORE, e.getMessage()), e);
        }
    }

    private static KeyStore load(Map<String, String> settings, String name) {
        String given = requireNonNull(settings.get(name)).strip();
        // A relative path may name a file that spark.files has sent.
        File file = new File(given).exists() || new File(given).isAbsolute()
                ? new File(given)
                : new File(SparkFiles.get(given));
        try {
            return KeyStore.getInstance(file, password(settings, name));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "spark.%s is '%s', which this executor cannot read: %s".formatted(name, given, e.getMessage()), e);
        }
    }

    private static char[] password(Map<String, String> settings, String store) {
        return settings.getOrDefault(store + PASSWORD, "").toCharArray();
    }
}

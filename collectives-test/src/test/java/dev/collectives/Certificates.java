package dev.collectives;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The keys of the tests, which the JDK's keytool makes on first use. A child JVM is given the folder. */
public enum Certificates {
    RANK(""),
    RENEWED("-validity 900"),
    EXPIRED("-startdate -10d -validity 5"),
    /** It trusts the ranks' authority, but has signed itself. */
    STRANGER("");

    public static final String FOLDER_PROPERTY = "tests.certificates";

    private static final String PASSWORD = "changeit";
    private static final String AUTHORITY = "authority";

    private static final Map<Certificates, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

    private static Path folder;

    private final String options;

    Certificates(String options) {
        this.options = options;
    }

    /** Returns the folder, in which {@link #RANK} exists. */
    public static Path folder() {
        RANK.context();
        return folder;
    }

    public SSLContext context() {
        return CONTEXTS.computeIfAbsent(this, Certificates::load);
    }

    private SSLContext load() {
        try {
            KeyStore all = store();
            KeyStore own = KeyStore.getInstance("PKCS12");
            own.load(null, null);

            own.setKeyEntry(
                    "own",
                    all.getKey(name(), PASSWORD.toCharArray()),
                    PASSWORD.toCharArray(),
                    all.getCertificateChain(name()));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(own, PASSWORD.toCharArray());
            KeyStore trusted = KeyStore.getInstance("PKCS12");
            trusted.load(null, null);
            trusted.setCertificateEntry(AUTHORITY, all.getCertificate(AUTHORITY));
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private KeyStore store() throws IOException, GeneralSecurityException, InterruptedException {
        synchronized (Certificates.class) {
            if (folder == null) {
                String given = System.getProperty(FOLDER_PROPERTY);
                folder = given != null
                        ? Path.of(given)
                        : Files.createTempDirectory(Files.createDirectories(Path.of("target")), "certificates")
                                .toAbsolutePath();
            }
            Path file = folder.resolve("keys.p12");
            if (!Files.exists(file)) {
                generate(file, AUTHORITY, "-ext bc:c -startdate -20d -validity 1000");
            }
            KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
            if (store.containsAlias(name())) {
                return store;
            }
            generate(file, name(), options + (this == STRANGER ? "" : " -signer " + AUTHORITY));
            return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        }
    }

    private static void generate(Path file, String name, String options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        command.addAll(
                List.of("-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -storepass %s -alias %s -dname CN=%s %s"
                        .formatted(PASSWORD, name, name, options)
                        .split(" +")));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
    }
}

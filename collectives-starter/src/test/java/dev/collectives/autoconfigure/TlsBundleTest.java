package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.tooling.Check;
import dev.collectives.internal.tooling.starter.PropertyChecks;
import dev.collectives.internal.world.World;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

class TlsBundleTest {
    private static final String PASSWORD = "changeit";

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @TempDir
    static Path folder;

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    /** Each store has one key whose certificate has signed itself. The store {@code trusted} has the first two. */
    @BeforeAll
    static void makeKeys() throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        for (String name : List.of("first", "renewed", "stranger")) {
            Path store = folder.resolve(name);
            Process keytool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-J-XX:TieredStopAtLevel=1",
                            "-genkeypair",
                            "-keyalg",
                            "EC",
                            "-keystore",
                            store.toString(),
                            "-storepass",
                            PASSWORD,
                            "-dname",
                            "CN=" + name)
                    .start();
            assertThat(keytool.waitFor()).isZero();
            if (!name.equals("stranger")) {
                trusted.setCertificateEntry(
                        name,
                        KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray())
                                .getCertificate("mykey"));
            }
        }
        try (OutputStream out = Files.newOutputStream(folder.resolve("trusted"))) {
            trusted.store(out, PASSWORD.toCharArray());
        }
    }

    @Test
    void healthShowsTheBundleAndAReloadServesNewConnections() {
        ApplicationContext first = start("first", "trusted", "collectives.cluster.rank=0");
        first.getBean(SslBundleRegistry.class).updateBundle("ranks", bundle("renewed"));
        ApplicationContext second = start("first", "trusted", "collectives.cluster.rank=1");
        assertThat(contexts.sums()).containsExactly(3, 3);

        assertThat(new Inspector(second.getBean(World.class))
                        .lanes()
                        .orElseThrow()
                        .peers()
                        .getFirst()
                        .tls()
                        .subject())
                .isEqualTo("CN=renewed");
        Map<String, Object> details = Contexts.health(second).getDetails();
        assertThat(details)
                .containsEntry("link", "socket")
                .containsEntry("links", Map.of(0, "socket"))
                .doesNotContainKey("warnings");
        assertThat(((TlsReport) details.get("tls")).describe())
                .matches("TLSv1.3 with TLS_AES_\\w+. The certificate of CN=first expires at \\d{4}-.*Z");

        second.getBean(SslBundleRegistry.class).updateBundle("ranks", bundle("renewed"));
        assertThat(((TlsReport) Contexts.health(second).getDetails().get("tls")).subject())
                .isEqualTo("CN=renewed");
        assertThat(contexts.sums()).containsExactly(3, 3);
    }

    @Test
    void aStrangerWhoGetsThroughHazelcastIsKeptOutByTheLink() {
        start("first", "trusted");
        start("stranger", "trusted");
        assertThat(contexts.onEach(context -> catchThrowable(context.getBean(CollectiveTemplate.class)::barrier)))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContaining("certificate"));
    }

    @Test
    void aBundleThatCannotProtectTheWorldStopsTheStart() {
        assertThatThrownBy(() -> start("first", "trusted", "collectives.tls.bundle=other"))
                .rootCause()
                .hasMessageContaining("no SSL bundle of that name");
        assertThatThrownBy(() -> start("first", null)).rootCause().hasMessageContaining("has no trust store");
        assertThatThrownBy(() -> start("missing", "trusted"))
                .rootCause()
                .hasMessageContainingAll("cannot be read", "missing");
    }

    @Test
    void doctorShowsTheCipherAndTheExpiryAndFindsAnUntrustedCertificate() {
        for (String name : List.of("first", "stranger")) {
            ApplicationContext context = start(name, "trusted", "collectives.cluster.size=1");
            List<Check> checks = PropertyChecks.of(context.getBean(CollectivesProperties.class), context)
                    .run();
            assertThat(checks)
                    .extracting(Check::name)
                    .containsExactly("JDK", "Vector API", "link", "TLS", "bind address", "reachability");
            assertThat(checks.get(2).found()).isEqualTo("socket with TLS");
            assertThat(checks.get(3).found()).contains("TLS_AES_", "CN=" + name + " expires at");
            assertThat(checks.get(3).result()).isEqualTo(name.equals("first") ? Check.Result.OK : Check.Result.FAILED);
        }
    }

    private ApplicationContext start(String keys, String trusted, String... more) {
        GenericApplicationContext context =
                contexts.prepareRank("collectives.cluster.size=2", "collectives.tls.bundle=ranks");
        Map<String, String> stores =
                trusted == null ? Map.of("keystore", keys) : Map.of("keystore", keys, "truststore", trusted);
        stores.forEach((kind, name) -> TestPropertyValues.of(
                        "spring.ssl.bundle.jks.ranks.%s.location=file:%s".formatted(kind, folder.resolve(name)),
                        "spring.ssl.bundle.jks.ranks.%s.password=%s".formatted(kind, PASSWORD))
                .applyTo(context));
        TestPropertyValues.of(more).applyTo(context);
        ((AnnotationConfigApplicationContext) context).register(SslAutoConfiguration.class);
        context.refresh();
        return context;
    }

    private static SslBundle bundle(String keys) {
        return SslBundle.of(new JksSslStoreBundle(store(keys), store("trusted")));
    }

    private static JksSslStoreDetails store(String name) {
        return JksSslStoreDetails.forLocation("file:" + folder.resolve(name)).withPassword(PASSWORD);
    }
}

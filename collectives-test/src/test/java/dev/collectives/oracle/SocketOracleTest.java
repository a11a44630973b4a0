package dev.collectives.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Certificates;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.Soak;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.process.RankJvm;
import java.security.Security;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the oracle on the socket link, in JVMs that deny native access. */
@Tag("slow")
class SocketOracleTest {
    @ParameterizedTest
    @CsvSource({"SOCKET,true", "TLS,true", "SOCKET,false"})
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void everyOperationIsRight(LinkMode link, boolean vectors) throws Exception {
        RankJvm.Builder builder = RankJvm.of(Ranks.class)
                .withoutNativeAccess()
                .flags("-Xmx1g")
                .property(Certificates.FOLDER_PROPERTY, Certificates.folder())
                .property("tests.soak", Boolean.getBoolean("tests.soak"))
                .property("tests.seed", Long.getLong("tests.seed", 1));
        if (vectors) {
            builder.flags("-XX:TieredStopAtLevel=4", "--add-modules=jdk.incubator.vector");
        }
        try (RankJvm jvm = builder.start(link.name())) {
            assertThat(jvm.await("addresses are real:", Duration.ofMinutes(25))).isEqualTo("false");
        }
    }

    static final class Ranks {
        private Ranks() {}

        public static void main(String[] args) {
            // TLS then changes its keys many times, which by default takes 128 GiB.
            Security.setProperty("jdk.tls.keyLimits", "AES/GCM/NoPadding KeyUpdate 2^20");
            LinkMode link = LinkMode.valueOf(args[0]);
            for (int world : Soak.sample(OracleTest.worlds().boxed().toList(), 4, args[0])) {
                OracleTest.compareWithTinyBuffers(1 + world % OracleTest.MAX_RANKS, link, world, world, 2, true);
            }
            OracleTest oracle = new OracleTest();
            oracle.withTheDefaultSettings(4, link);
            oracle.atTheLongBoundaries(2, link);
            oracle.meansWhoseSumsOverflowByEveryAlgorithm(3, link);
            IO.println("addresses are real: " + AddressSpace.IS_REAL);
            System.exit(0);
        }
    }
}

package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Bootstrap;
import dev.collectives.Certificates;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who gets into a world, and what those are told who do not. */
@ExtendWith(LeavesNothingOpen.class)
class TlsJoinTest {
    private final Joins joins = new Joins();

    @AutoClose
    private final RefusalLog log = new RefusalLog();

    @ParameterizedTest
    @EnumSource(
            value = Certificates.class,
            names = {"STRANGER", "EXPIRED"})
    void theCoordinatorKeepsABadCertificateOutAndGoesOn(Certificates bad) throws Exception {
        Future<Integer> first = atCoordinator(0, Certificates.RANK);
        assertThat(Joins.failure(atCoordinator(1, bad)))
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining("it has refused this rank's certificate");
        log.await("The coordinator has refused .*certificate");
        assertThat(Joins.results(List.of(first, atCoordinator(1, Certificates.RANK))))
                .containsExactly(3, 3);
    }

    @Test
    void aRankRefusesACoordinatorWithABadCertificateWhoseTimeoutSaysSo() {
        Future<Integer> first = atCoordinator(0, Certificates.STRANGER);
        assertThat(Joins.failure(atCoordinator(1, Certificates.RANK)))
                .hasMessageContaining("it has no certificate that this rank trusts");
        log.await("it has refused this rank's certificate");
        joins.ticker.setSpeed(1000);
        assertThat(Joins.failure(first))
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("certificate");
    }

    @Test
    void aRankWithTlsRefusesACoordinatorWithout() {
        Future<Integer> first = Joins.sum(joins.atCoordinator(0, 2).property("collectives.link", "socket")::join);
        assertThat(Joins.failure(atCoordinator(1, Certificates.RANK)))
                .hasMessageContaining("it does not use TLS, and this rank does");
        joins.ticker.setSpeed(1000);
        assertThat(Joins.failure(first)).isInstanceOf(CollectiveTimeoutException.class);
    }

    @Test
    void aRankWithoutTlsGetsNothingFromACoordinatorWithIt() {
        Future<Integer> first = Joins.sum(joins.atCoordinator(0, 2)
                .property("collectives.cluster.join-timeout", "1h")
                .tls(Certificates.RANK.context())::join);
        Future<Integer> plain = Joins.sum(joins.atCoordinator(1, 2)
                .property("collectives.link", "socket")
                .property("collectives.cluster.join-timeout", "1m")::join);
        joins.ticker.setSpeed(30);
        assertThat(Joins.failure(plain)).hasMessageContaining("waits for TLS, which this rank does not use");
        joins.ticker.setSpeed(10_000);
        assertThat(Joins.failure(first)).isInstanceOf(CollectiveTimeoutException.class);
    }

    @Test
    void afterABootstrapTheLinkItselfKeepsAStrangerOut() {
        joins.ticker.setSpeed(1);
        assertThat(failures(
                        joins.builder().tls(Certificates.RANK.context()),
                        joins.builder().tls(Certificates.STRANGER.context())))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContaining("certificate"));
    }

    @Test
    void ranksWithDifferentLinksAreRefusedByName() {
        assertThat(failures(joins.builder(), joins.builder().property("collectives.link", "socket")))
                .allSatisfy(
                        failure -> assertThat(failure)
                                .isInstanceOf(CollectiveMismatchException.class)
                                .hasMessage(
                                        "collectives.link must be the same on all ranks, but it is ucx on ranks [0], and socket on ranks [1]"));
        assertThat(failures(
                        joins.builder().property("collectives.link", "Socket"),
                        joins.builder().tls(Certificates.RANK.context())))
                .allSatisfy(failure -> assertThat(failure)
                        .hasMessageEndingWith("socket on ranks [0], and socket with TLS on ranks [1]"));
    }

    @Test
    void settingsThatWouldLeaveTheWorldInTheClearAreRefused() throws Exception {
        SSLContext keyless = SSLContext.getInstance("TLS");
        assertThatThrownBy(() -> joins.builder().tls(keyless))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("not initialized");
        keyless.init(null, null, null);
        Map.of(
                        "no certificate", joins.builder().tls(keyless),
                        "cannot use TLS",
                                joins.builder()
                                        .property("collectives.link", "ucx")
                                        .tls(Certificates.RANK.context()),
                        "only collectives-starter", joins.builder().property("collectives.tls.bundle", "ranks"),
                        "the name of an SSL bundle", joins.builder().property("collectives.tls.bundle", " "),
                        "ucx or socket", joins.builder().property("collectives.link", "tcp"))
                .forEach((cause, builder) -> assertThatThrownBy(builder::join)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(cause));
    }

    private Future<Integer> atCoordinator(int rank, Certificates certificate) {
        return Joins.sum(joins.atCoordinator(rank, 2).tls(certificate.context())::join);
    }

    private static List<Throwable> failures(WorldBuilder first, WorldBuilder second) {
        List<Bootstrap> places = Joins.exchange(2);
        List<Future<Integer>> ranks = List.of(
                Joins.sum(() -> first.join(0, 2, places.get(0))), Joins.sum(() -> second.join(1, 2, places.get(1))));
        return ranks.stream().map(Joins::failure).toList();
    }
}

package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Certificates;
import dev.collectives.Clusters;
import dev.collectives.Clusters.LinkMode;
import dev.collectives.ReduceOp;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.socket.SocketLink;
import dev.collectives.internal.net.PendingConnections;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.transport.LivenessPort;
import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.wire.MemberRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is no rank connects to the ports of a running world, which goes on. */
class StrangersTest {
    private final FakeTicker ticker = new FakeTicker();

    @AutoClose
    private final RefusalLog log = new RefusalLog();

    private final List<Socket> sockets = new ArrayList<>();
    private LocalCluster cluster;
    private MemberRecord target;

    @AfterEach
    void theWorldGoesOn() throws IOException {
        try (LocalCluster running = cluster) {
            assertThat(running.run(world -> world.template().allReduce(1, ReduceOp.SUM)))
                    .containsExactly(2, 2);
            assertThat(running.isWhole()).isTrue();
        }
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SOCKET,link,474554202f20485454502f312e310d0a,bytes that are not from a rank",
        "SOCKET,link,01636f6c6c6563747fffffff,claims 2147483647 bytes",
        "SOCKET,link,09636f6c6c65637400000010,version 9",
        "SOCKET,link,160303010001000000000000,'it uses TLS, and this rank does not'",
        "TLS,link,01636f6c6c6563740000002c,does not use TLS",
        "TLS,link,160303ffff00000000000000,TLS",
        "TLS,link,16030300040102030405060708,TLS",
        "TLS,liveness,474554202f20485454502f312e310d0a,does not use TLS"
    })
    void garbageIsRefusedByItsCause(LinkMode link, String port, String hex, String cause) throws IOException {
        start(link);
        Socket socket = connect(port);
        socket.getOutputStream().write(HexFormat.of().parseHex(hex));
        log.await("The (socket link|liveness port) has refused a connection from 127.0.0.1: .*" + cause);
        awaitEnd(socket);
    }

    @ParameterizedTest
    @CsvSource({
        "link,STRANGER,no certificate that this rank trusts",
        "link,EXPIRED,its certificate has expired",
        "liveness,STRANGER,no certificate that this rank trusts"
    })
    void aBadCertificateIsRefusedAndGetsNoByte(String port, Certificates certificate, String cause) throws IOException {
        start(LinkMode.TLS);
        Socket socket = Tls.of(certificate.context()).secure(connect(port), true);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(IOException.class);
        log.await(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"link", "liveness"})
    void endlessWarningsCannotProlongAHandshake(String port) throws IOException {
        start(LinkMode.TLS);
        Socket socket = connect(port);
        byte[] userCanceled = HexFormat.of().parseHex("1503030002015a".repeat(1000));

        assertThatThrownBy(() -> {
                    while (socket.isConnected()) {
                        socket.getOutputStream().write(userCanceled);
                    }
                })
                .isInstanceOf(SocketException.class);
        log.await("its TLS handshake is longer than");
    }

    @Test
    void anOlderTlsIsRefused() throws IOException {
        start(LinkMode.TLS);
        SSLSocket socket = (SSLSocket) Tls.of(Certificates.RANK.context()).secure(connect("link"), true);
        socket.setEnabledProtocols(new String[] {"TLSv1.2"});
        assertThatThrownBy(socket::startHandshake).hasMessageContaining("protocol_version");
    }

    @Test
    void aProbeGetsTheStatusOnlyUnderTls() {
        start(LinkMode.TLS);
        Tls tls = Tls.of(Certificates.RANK.context());
        assertThat(LivenessPort.probe(target, tls)).isEqualTo(Liveness.REACHABLE);
        MemberRecord predecessor = new MemberRecord(
                UUID.randomUUID(),
                1,
                target.placement(),
                target.liveness(),
                false,
                Map.of(),
                target.ucxAddress(),
                target.capabilities());
        Clusters.await().until(() -> LivenessPort.probe(predecessor, tls) == Liveness.GONE);
        // Without the greeting, it cannot tell that another process answers.
        assertThat(LivenessPort.probe(predecessor, null)).isEqualTo(Liveness.REACHABLE);
    }

    @ParameterizedTest
    @CsvSource({"SOCKET,link", "TLS,link", "TLS,liveness"})
    void aSilentConnectionIsClosedAtItsDeadline(LinkMode link, String port) throws IOException {
        start(link);
        Socket socket = connect(port);
        ticker.setSpeed(50);
        log.await("it has not said who it is within 10");
        awaitEnd(socket);
    }

    @ParameterizedTest
    @ValueSource(strings = {"link", "liveness"})
    void aFloodDisplacesItsOwnOldestAndCannotFillTheLog(String port) throws IOException {
        start(LinkMode.TLS);
        for (int count = 0; count < PendingConnections.MAX_CONNECTIONS + 50; count++) {
            connect(port);
        }
        ticker.setSpeed(1);
        log.await("newer connections need its place");
        awaitEnd(sockets.get(40));
        assertThat(log.size()).isLessThan(30);
    }

    private void start(LinkMode link) {
        WorldSettings plain = link.settings();
        WorldSettings settings = plain.with(ticker)
                .with(plain.timeouts().withFailure(Duration.ofDays(1)).withCall(Duration.ofDays(1)));
        cluster = new LocalCluster(2, _ -> settings);
        target = cluster.run(world -> world.status().orElseThrow().processes().getFirst())
                .getFirst();
    }

    private Socket connect(String port) throws IOException {
        Socket socket = new Socket(
                InetAddress.getLoopbackAddress(),
                port.equals("link")
                        ? target.services().get(SocketLink.SERVICE)
                        : target.liveness().port());
        sockets.add(socket);
        return socket;
    }

    private static void awaitEnd(Socket socket) throws IOException {
        socket.setSoTimeout(30_000);
        try {
            socket.getInputStream().readAllBytes();
        } catch (SocketException reset) {
            // The port has closed with bytes unread.
        }
    }
}

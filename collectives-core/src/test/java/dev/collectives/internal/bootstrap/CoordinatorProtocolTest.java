package dev.collectives.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.collectives.CollectiveException;
import dev.collectives.Golden;
import dev.collectives.internal.bootstrap.CoordinatorFrames.Greeting;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireWriter;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The coordinator's frames, and what takes a client that a test drives step by step. */
class CoordinatorProtocolTest {
    private static final Secret SECRET = Secret.of("secret");
    private static final UUID NONCE = new UUID(1, 2);
    private static final Deadline NEVER = Deadline.after(Duration.ofSeconds(1), () -> 0);

    @Test
    void theFramesKeepTheirBytes() throws IOException {
        Golden.assertUnchanged(
                "coordinator-1.txt",
                Stream.of(
                                new Greeting("job", 1024, NONCE).encode(),
                                CoordinatorFrames.request(SECRET, NONCE, entry(1)),
                                CoordinatorFrames.reply(
                                        SECRET, List.of(entry(0), new JoinEntry(1, 3, new byte[0], "why"))),
                                CoordinatorFrames.reply(SECRET, JoinRefusal.timeout("problem", "fix", List.of(2))))
                        .map(HexFormat.of()::formatHex),
                "A released rank must be able to meet a new one");
    }

    @Test
    void aRecordedRequestCannotBeReplayed() {
        byte[] recorded = CoordinatorFrames.request(SECRET, NONCE, entry(1));

        assertThat(CoordinatorFrames.readRequest(SECRET, NONCE, recorded)).isPresent();
        assertThatThrownBy(() -> CoordinatorFrames.readRequest(SECRET, new UUID(1, 3), recorded))
                .isInstanceOf(WireException.class);
    }

    @Test
    void aRankThatGivesUpLearnsWhoIsMissingAndFreesItsRank() throws Exception {
        InetSocketAddress address = freeAddress();
        try (CoordinatorServer server = new CoordinatorServer(address, settings(0))) {
            FutureTask<List<JoinEntry>> first = start(() -> server.gather(entry(0), NEVER));
            assertThat(registerAndGiveUp(address, 1).ranks()).containsExactly(2);
            FutureTask<List<JoinEntry>> second =
                    start(() -> CoordinatorClient.register(address, settings(1), entry(1), NEVER));

            assertThat(List.of(
                            CoordinatorClient.register(address, settings(2), entry(2), NEVER),
                            second.get(),
                            first.get()))
                    .allSatisfy(
                            entries -> assertThat(entries).map(JoinEntry::rank).containsExactly(0, 1, 2));
        }
    }

    @Test
    void aRankThatCameAndGaveUpIsNotBlamedForOneThatNeverCame() throws Exception {
        InetSocketAddress address = freeAddress();
        AtomicLong clock = new AtomicLong();
        Deadline deadline = Deadline.after(Duration.ofSeconds(1), clock::get);
        try (CoordinatorServer server = new CoordinatorServer(address, settings(0))) {
            FutureTask<List<JoinEntry>> first = start(() -> server.gather(entry(0), deadline));
            registerAndGiveUp(address, 1);
            clock.set(deadline.nanos());

            assertThatThrownBy(first::get).hasMessageContainingAll("Only 2 of 3 ranks", "Ranks [2] are missing");
        }
    }

    private static CollectiveException registerAndGiveUp(InetSocketAddress address, int rank) throws IOException {
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            UUID nonce = Greeting.decode(in.readNBytes(in.readInt())).nonce();
            socket.getOutputStream()
                    .write(new WireWriter()
                            .bytes(CoordinatorFrames.request(Secret.NONE, nonce, entry(rank)))
                            .toBytes());
            socket.shutdownOutput();
            byte[] reply = in.readNBytes(in.readInt());
            return assertThrows(CollectiveException.class, () -> CoordinatorFrames.readReply(Secret.NONE, reply));
        }
    }

    private static InetSocketAddress freeAddress() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return (InetSocketAddress) free.getLocalSocketAddress();
        }
    }

    private static <T> FutureTask<T> start(Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private static JoinSettings settings(int rank) {
        return new JoinSettings("job", 3, rank, Duration.ofMinutes(1));
    }

    private static JoinEntry entry(int rank) {
        return new JoinEntry(rank, 3, new byte[] {7, 8}, "");
    }
}

package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UcxWorkerTest {
    private final List<String> failures = new ArrayList<>();
    private final Arena arena = Arena.ofShared();
    private UcxWorker left;
    private UcxWorker right;
    private UcxEndpoint toRight;
    private UcxEndpoint toLeft;

    private void connect(String transports) {
        UcxSettings settings = UcxSettings.LOOPBACK.withTransports(transports);
        left = UcxWorker.start(settings);
        // The two ways to create a worker then meet in every test.
        UcxEnvironment environment = new UcxEnvironment(settings);
        environment.adaptTo(List.of(), () -> new LockedMemory(0));
        right = environment.apply(() -> new UcxWorker(new FfmContext(), 1, environment));
        toRight = left.connect(right.address(), failures::add);
        toLeft = right.connect(left.address(), _ -> {});
    }

    @AfterEach
    void close() {
        left.close();
        right.close();
        arena.close();
    }

    private void progressUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            left.progress();
            right.progress();
        }
    }

    @ParameterizedTest
    @CsvSource({"all,8", "all,1000000", "tcp,8", "tcp,1000000"})
    void aReceiveTellsTheTagAndLengthThatItMatched(String transports, int bytes) {
        connect(transports);
        MemorySegment sent = arena.allocate(bytes).fill((byte) 7);
        MemorySegment received = arena.allocate(bytes + 8);
        UcxRequest send = left.newRequest();
        UcxRequest receive = right.newRequest();

        toRight.send(send, sent.address(), bytes, 0x1234);
        right.receive(receive, received.address(), bytes + 8, 0x1200, 0xFF00);
        progressUntil(() -> send.isDone() && receive.isDone());

        assertThat(receive.tag()).isEqualTo(0x1234);
        assertThat(receive.length()).isEqualTo(bytes);
        assertThat(received.asSlice(0, bytes).mismatch(sent)).isEqualTo(-1);
    }

    @ParameterizedTest
    @CsvSource({"all,16", "all,1000000", "tcp,16", "tcp,1000000"})
    void aShortReceiveFailsAloneAndStillTellsTheTag(String transports, int bytes) {
        connect(transports);
        MemorySegment memory = arena.allocate(bytes + 8);
        UcxRequest send = left.newRequest();
        UcxRequest receive = right.newRequest();

        toRight.send(send, memory.address(), bytes, 5);
        right.receive(receive, memory.address() + bytes, 8, 0, 0);
        progressUntil(() -> send.isDone() && receive.isDone());

        assertThat(send.succeeded()).isTrue();
        assertThat(receive.wasTruncated()).isTrue();
        assertThat(receive.tag()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "tcp"})
    void activeMessagesArriveWholeAndInOrder(String transports) {
        connect(transports);
        toRight.sendMessage(new byte[500_000]);
        toRight.sendMessage(new byte[] {1, 2});

        progressUntil(right::hasMessages);
        assertThat(right.pollMessage()).hasSize(500_000);
        progressUntil(right::hasMessages);
        assertThat(right.pollMessage()).containsExactly(1, 2);
    }

    @Test
    void attachedMemoryOutlivesItsOwner() {
        connect("all");
        UcxMemory memory = left.allocate(4096);
        UcxAttachment attached = toLeft.attach(memory.address(), memory.key());
        Libc.at(memory.address(), 8).set(JAVA_LONG, 0, 42);

        left.close();

        assertThat(Libc.at(attached.address(), 8).get(JAVA_LONG, 0)).isEqualTo(42);
    }

    @Test
    void attachingOverTcpAndAllocatingTooMuchFailCleanly() {
        connect("tcp");
        UcxMemory memory = left.allocate(4096);

        assertThatThrownBy(() -> toLeft.attach(memory.address(), memory.key())).isInstanceOf(UcxException.class);
        assertThatThrownBy(() -> left.allocate(1L << 60)).isInstanceOf(UcxException.class);
    }

    @Test
    void aPeerThatIsGoneIsReported() {
        connect("tcp");
        toRight.sendMessage(new byte[1]);
        progressUntil(right::hasMessages);

        right.close();
        while (failures.isEmpty() && !Thread.interrupted()) {
            left.progress();
        }

        assertThat(failures).hasSize(1);
    }

    @Test
    void useAfterCloseThrows() {
        connect("all");
        UcxMemory memory = left.allocate(64);
        UcxRequest pending = left.newRequest();
        left.receive(pending, memory.address(), 64, 1, -1);

        left.close();

        assertThat(pending.isDone()).isTrue();
        assertThat(pending.wasCancelled()).isTrue();
        List<Runnable> uses = List.of(
                left::progress,
                left::address,
                left::arm,
                left::wake,
                left::newRequest,
                memory::key,
                memory::address,
                () -> left.allocate(8),
                () -> left.connect(right.address(), _ -> {}),
                () -> left.receive(pending, 0, 0, 0, 0),
                () -> toRight.send(pending, 0, 0, 0),
                () -> toRight.sendMessage(new byte[1]),
                () -> toRight.attach(0, new byte[8]));
        uses.forEach(use -> assertThatIllegalStateException().isThrownBy(use::run));
        memory.close();
        toRight.close();
    }

    @ParameterizedTest
    @CsvSource({"256K,true", "8K,false"})
    void aListenerAcceptsOnlyClientsWithItsTcpSegmentSizes(String segment, boolean taken) {
        left = UcxWorker.start(
                new UcxSettings(null, List.of("tcp"), List.of("lo"), "lo", Map.of("TCP_TX_SEG_SIZE", segment), true),
                7);
        right = UcxWorker.start(UcxSettings.LOOPBACK.withTransports("tcp").connecting(true), 8);
        InetAddress host = InetAddress.getLoopbackAddress();
        left.connect(new InetSocketAddress(host, right.listen(host, 0, 0)), failures::add)
                .sendMessage(new byte[1]);
        progressUntil(() -> right.hasMessages() || !failures.isEmpty());

        assertThat(right.hasMessages()).isEqualTo(taken);
        right.banClient(7);
        progressUntil(() -> !failures.isEmpty());
    }
}

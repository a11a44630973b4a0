package dev.collectives.internal.transport;

import static dev.collectives.internal.transport.TransportPair.FAILURE_TIMEOUT;
import static dev.collectives.internal.transport.TransportPair.OTHER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.transport.TransportPair.Endpoint;
import dev.collectives.internal.transport.TransportPair.Side;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.JobSignal;
import dev.collectives.internal.wire.ControlMessage.Left;
import dev.collectives.internal.wire.ControlMessage.StatusRequest;
import dev.collectives.internal.wire.UcxAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Routing and failure detection, on a link without UCX and on a fake clock. */
class TransportTest {
    private final Map<UUID, InMemoryLink> network = new HashMap<>();
    private final TransportPair pair = new TransportPair(this::endpoint, this::endpoint);
    private final Side first = pair.first;
    private final Side second = pair.second;

    private Endpoint endpoint(UUID incarnationId) {
        return new Endpoint(new InMemoryLink(network, incarnationId), UcxAddress.NONE);
    }

    @AfterEach
    void close() {
        pair.close();
    }

    @Test
    void aLinkOfAnotherMakeCarriesPayloadBothWays() {
        pair.assertPayloadArrives(first, second);
        pair.assertPayloadArrives(second, first);
    }

    @Test
    void aRequestToOpenThatFindsTheHeapFullConnectsOneReceiver() {
        AtomicBoolean full = new AtomicBoolean(true);
        second.group().listen(new GroupChannels.Listener() {
            @Override
            public void received(int sender, ControlMessage message) {}

            @Override
            public void opened(int sender, GroupChannels.TrafficClass trafficClass) {
                if (full.getAndSet(false)) {
                    throw new OutOfMemoryError();
                }
            }

            @Override
            public void gone(Peer peer) {}
        });

        assertThatThrownBy(() -> pair.assertPayloadArrives(first, second)).isInstanceOf(OutOfMemoryError.class);
        pair.assertPayloadArrives(first, second);

        assertThat(network.get(second.self().incarnationId()).acceptedChannels())
                .isOne();
    }

    @Test
    void aHandlerSeesMessagesBeforeTheGroupAndMayConsumeThem() {
        List<ControlMessage> atFirst = messagesOf(first);
        List<ControlMessage> atSecond = messagesOf(second);
        second.transport().addHandler((sender, frame) -> {
            if (!frame.message().equals(new JobSignal(1))) {
                return false;
            }
            sender.reply(frame, new JobSignal(3));
            return true;
        });

        first.group().send(OTHER, second.group().contextId(), new JobSignal(1));
        first.group().send(OTHER, second.group().contextId(), new JobSignal(2));
        pair.pollUntil(() -> !atFirst.isEmpty() && !atSecond.isEmpty());

        assertThat(atSecond).containsExactly(new JobSignal(2));
        assertThat(atFirst).containsExactly(new JobSignal(3));
    }

    @Test
    void aClosedGroupAnswersOnlyTheMessagesThatExpectIt() {
        List<ControlMessage> answers = messagesOf(first);
        second.group().close();

        first.group().send(OTHER, second.group().contextId(), new JobSignal(1));
        first.group().send(OTHER, second.group().contextId(), new StatusRequest(1));
        pair.pollUntil(() -> !answers.isEmpty());

        assertThat(answers).containsExactly(new Left(Left.UNKNOWN));
    }

    @Test
    void aPeerIsEvictedOnlyAfterTheWholeFailureTimeoutAndLearnsOfIt() {
        pair.pass(FAILURE_TIMEOUT.multipliedBy(3), first, second);
        pair.pass(FAILURE_TIMEOUT.minusSeconds(1), first);
        assertThat(first.other().isGone()).isFalse();

        pair.pass(Duration.ofSeconds(2), first);
        assertThat(first.other().isLost()).isTrue();
        assertThat(first.other().failure()).startsWith("it was silent for 10");
        assertThat(first.other().isKnownDead(Long.MAX_VALUE)).isFalse();

        second.transport().poll();
        assertThat(second.transport().isGone(Transport.SELF)).isTrue();
    }

    @Test
    void aProcessThatWasStoppedDoesNotBlameItsPeers() {
        pair.pass(Duration.ofSeconds(1), first);

        pair.jump(Duration.ofHours(1), first);

        assertThat(first.other().isGone()).isFalse();
    }

    @Test
    void aPeerThatDiesIsKnownDead() {
        first.other().onProbeResult(Liveness.UNREACHABLE);
        first.other().onProbeResult(Liveness.GONE);

        assertThat(first.other().failure()).isEqualTo("its process is gone");
        assertThat(first.other().isKnownDead(Long.MAX_VALUE)).isTrue();
    }

    @Test
    void aPeerThatWasUnreachableAfterItFailedIsNeverKnownDead() {
        first.other().disconnect("a test");
        first.other().onProbeResult(Liveness.UNREACHABLE);
        first.other().onProbeResult(Liveness.GONE);

        assertThat(first.other().isKnownDead(Long.MAX_VALUE)).isFalse();
    }

    @Test
    void aPeerThatHasOutlivedItsLossIsNeverKnownDead() {
        first.other().disconnect("a test");
        first.other().markSeparated();
        first.other().onProbeResult(Liveness.GONE);

        assertThat(first.other().isKnownDead(Long.MAX_VALUE)).isFalse();
    }

    @Test
    void theTableOfPeersStaysFlatOverManyReplacements() {
        int[] sizes = IntStream.range(0, 1000)
                .map(_ -> {
                    int replacement = first.transport().addPeer(pair.recordOfAStranger());
                    first.transport().peer(replacement).disconnect("a test");
                    first.transport().setWorld(new int[] {Transport.SELF, OTHER, replacement});
                    first.transport().poll();
                    return first.transport().peerCount();
                })
                .toArray();

        assertThat(sizes[999]).isEqualTo(sizes[99]).isLessThan(20);
        assertThat(first.other().isGone()).isFalse();
    }

    private static List<ControlMessage> messagesOf(Side side) {
        List<ControlMessage> messages = new ArrayList<>();
        side.group().listen(new GroupChannels.Listener() {
            @Override
            public void received(int sender, ControlMessage message) {
                messages.add(message);
            }

            @Override
            public void opened(int sender, GroupChannels.TrafficClass trafficClass) {}

            @Override
            public void gone(Peer peer) {}
        });
        return messages;
    }
}

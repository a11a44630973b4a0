package dev.collectives.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.net.Sockets;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.GroupChannels.TrafficClass;
import dev.collectives.internal.transport.LivenessService.Liveness;
import dev.collectives.internal.transport.LivenessService.ProbeResult;
import dev.collectives.internal.transport.LivenessService.ProcessStatus;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.UcxAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** Two transports in one world, which the test's thread drives on a clock of its own. */
final class TransportPair implements AutoCloseable {
    static final Duration FAILURE_TIMEOUT = Duration.ofSeconds(10);

    /** Each process's id for the other. */
    static final int OTHER = 1;

    final Side first;
    final Side second;

    private long now;

    /** The clock stands still until the pair closes. Then it runs, so that a goodbye that nobody answers times out. */
    private long nanosPerReading;

    record Endpoint(ControlLink link, UcxAddress address) {}

    record Side(Transport transport, GroupChannels group, MemberRecord self, LivenessPort liveness) {
        Peer other() {
            return transport.peer(OTHER);
        }
    }

    TransportPair(Function<UUID, Endpoint> firstEndpoint, Function<UUID, Endpoint> secondEndpoint) {
        first = open(firstEndpoint);
        second = open(secondEndpoint);
        first.transport.setWorld(new int[] {Transport.SELF, first.transport.addPeer(second.self)});
        second.transport.setWorld(new int[] {second.transport.addPeer(first.self), Transport.SELF});
    }

    private Side open(Function<UUID, Endpoint> endpoints) {
        UUID id = UUID.randomUUID();
        Endpoint endpoint = endpoints.apply(id);
        LivenessPort liveness = livenessPort(id);
        MemberRecord self = new MemberRecord(
                id,
                ProcessHandle.current().pid(),
                Placement.ofThisProcess(null),
                liveness.address(),
                true,
                Map.of(),
                endpoint.address,
                Capabilities.ofThisRelease("", Map.of()));
        TransportSettings settings = new TransportSettings(
                Tuning.DEFAULT,
                Profile.BUILT_IN.transfers(),
                new AttachmentCache.Limits(16, 1 << 20),
                new Timeouts(Duration.ofMinutes(1), Duration.ofMinutes(1), FAILURE_TIMEOUT, null),
                () -> now += nanosPerReading,
                Secret.NONE,
                8 << 20,
                true);
        Transport transport = new Transport(
                new Network(endpoint.link, new Stopped()), self, settings, new ReentrantLock(), new Unconcerned());
        return new Side(transport, transport.newGroupChannels(), self, liveness);
    }

    private static LivenessPort livenessPort(UUID id) {
        try {
            return new LivenessPort(
                    Sockets.listen(InetAddress.getLoopbackAddress(), 0, 0),
                    id,
                    new LivenessPort.Settings(Secret.NONE, null, Placement.networkOfThisProcess(), Ticker.SYSTEM));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the record of a process that does not exist. Nothing may connect to it. */
    MemberRecord recordOfAStranger() {
        MemberRecord like = second.self;
        return new MemberRecord(
                UUID.randomUUID(),
                like.pid(),
                like.placement(),
                like.liveness(),
                true,
                Map.of(),
                like.ucxAddress(),
                like.capabilities());
    }

    /** Advances the clock in one step, after which only the given sides run. */
    void jump(Duration time, Side... running) {
        now += time.toNanos();
        for (Side side : running) {
            side.transport.poll();
            side.transport.tick(now);
        }
    }

    /** Advances the clock in steps of 100 ms, while only the given sides run. */
    void pass(Duration time, Side... running) {
        for (long step = 0; step < time.toMillis() / 100; step++) {
            jump(Duration.ofMillis(100), running);
        }
    }

    /** The test's timeout ends this if the condition never holds. */
    void pollUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
            first.transport.poll();
            second.transport.poll();
        }
    }

    void assertPayloadArrives(Side from, Side to) {
        byte[] sent = new byte[10_000];
        byte[] received = new byte[sent.length];
        new SplittableRandom(1).nextBytes(sent);
        Transfer send = transferOf(sent);
        Transfer receive = transferOf(received);
        OutboundChannel out = from.group.to(OTHER, to.group.contextId(), TrafficClass.COLLECTIVES);
        InboundChannel in = to.group.from(OTHER, TrafficClass.COLLECTIVES);
        pollUntil(() -> {
            if (!send.isFinished()) {
                out.push(send);
            }
            if (!receive.isFinished()) {
                in.pull(receive);
            }
            return send.isFinished() && receive.isFinished();
        });
        assertThat(received).isEqualTo(sent);
    }

    private static Transfer transferOf(byte[] bytes) {
        BoundMemory memory = new BoundMemory();
        memory.bind(BaseKind.BYTES, bytes, 0, bytes.length);
        Transfer transfer = new Transfer();
        transfer.bind(memory, 0, bytes.length, 1);
        transfer.start(0);
        return transfer;
    }

    @Override
    public void close() {
        nanosPerReading = Timeouts.GOODBYE.toNanos() / 10;
        for (Side side : List.of(first, second)) {
            side.group.close();
            side.transport.close();
            side.liveness.close();
        }
    }

    /** A side that the test does not drive is like a stopped process, whose port is open and says nothing. */
    private static final class Stopped implements LivenessService {
        @Override
        public ProbeResult ask(MemberRecord process) {
            return new ProbeResult(Liveness.REACHABLE);
        }

        @Override
        public void answerWith(Supplier<ProcessStatus> status) {}
    }

    private static final class Unconcerned implements Transport.WorldListener {
        @Override
        public void invited(ControlMessage.Invitation invitation) {}

        @Override
        public void gone(Peer peer) {}

        @Override
        public void left(Peer peer) {}
    }
}

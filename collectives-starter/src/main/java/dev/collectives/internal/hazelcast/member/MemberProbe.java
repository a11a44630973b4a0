package dev.collectives.internal.hazelcast.member;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Probes addresses over TCP for running Hazelcast members. A member that is still starting accepts the connection, and
 * answers once it is ready.
 */
final class MemberProbe {
    /** Each end of a connection between members begins with these bytes. */
    private static final byte[] PROTOCOL_HEADER = "HZC".getBytes(US_ASCII);

    enum ProbeResult {
        MEMBER,
        /** The host is up, and has no member at that port. */
        NO_MEMBER,
        /** The host is down, or beyond a partition. */
        SILENCE
    }

    private final InetSocketAddress target;
    private final Duration timeout;
    private final ByteBuffer answer = ByteBuffer.allocate(PROTOCOL_HEADER.length);

    /** Is null once the probe has ended. */
    private @Nullable SocketChannel channel;

    /** The timeout applies to the connection, and again to the answer. */
    private Deadline deadline;

    /** What is known so far. */
    private ProbeResult result = ProbeResult.SILENCE;

    private MemberProbe(InetSocketAddress target, Duration timeout) {
        this.target = target;
        this.timeout = timeout;
        deadline = Deadline.after(timeout, Ticker.SYSTEM);
    }

    /** Probes all targets at once on this thread, each with its own timeout. Returns the results in the targets' order. */
    static Map<InetSocketAddress, ProbeResult> probe(
            List<InetSocketAddress> targets, InetAddress from, Function<InetSocketAddress, Duration> timeout)
            throws InterruptedException {
        List<MemberProbe> probes = targets.stream()
                .map(target -> new MemberProbe(target, timeout.apply(target)))
                .toList();
        try (Selector selector = Selector.open()) {
            probes.forEach(probe -> probe.start(from, selector));
            do {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                // An answer that has come counts, even if this thread was held up beyond the deadline.
                List<MemberProbe> late = probes.stream()
                        .filter(probe -> probe.deadline.hasPassed())
                        .toList();
                selector.selectNow(key -> ((MemberProbe) key.attachment()).advance(key));
                late.stream().filter(probe -> probe.deadline.hasPassed()).forEach(MemberProbe::close);
            } while (awaitAny(probes, selector));
        } catch (IOException e) {
            // The open probes keep the results that they have so far, and the caller probes again later.
        } finally {
            probes.forEach(MemberProbe::close);
        }
        Map<InetSocketAddress, ProbeResult> results = new LinkedHashMap<>();
        probes.forEach(probe -> results.put(probe.target, probe.result));
        return results;
    }

    /** Waits until a socket is ready or a deadline passes. Returns false at once if all probes have ended. */
    private static boolean awaitAny(List<MemberProbe> probes, Selector selector) throws IOException {
        OptionalLong millis = probes.stream()
                .filter(probe -> probe.channel != null)
                .mapToLong(probe -> probe.deadline.remaining().toMillis())
                .min();
        if (millis.isPresent()) {
            selector.select(_ -> {}, Math.max(1, millis.getAsLong()));
        }
        return millis.isPresent();
    }

    private void start(InetAddress from, Selector selector) {
        try {
            channel = SocketChannel.open();
            channel.bind(new InetSocketAddress(from, 0));
            if (channel.getLocalAddress().equals(target)) {
                end(ProbeResult.NO_MEMBER); // TCP would connect the socket to itself.
                return;
            }
            SelectionKey key = channel.configureBlocking(false).register(selector, SelectionKey.OP_CONNECT, this);
            deadline = Deadline.after(timeout, Ticker.SYSTEM);
            channel.connect(target);
            advance(key);
        } catch (IOException e) {
            fail(e);
        } catch (UnsupportedAddressTypeException e) {
            close();
        }
    }

    private void advance(SelectionKey key) {
        SocketChannel socket = (SocketChannel) key.channel();
        try {
            if (result == ProbeResult.SILENCE && socket.finishConnect()) {
                result = ProbeResult.NO_MEMBER;
                deadline = Deadline.after(timeout, Ticker.SYSTEM);
                key.interestOps(SelectionKey.OP_READ);
                socket.write(ByteBuffer.wrap(PROTOCOL_HEADER));
            } else if (socket.isConnected() && (socket.read(answer) < 0 || !answer.hasRemaining())) {
                end(Arrays.equals(PROTOCOL_HEADER, answer.array()) ? ProbeResult.MEMBER : ProbeResult.NO_MEMBER);
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    private void fail(IOException cause) {
        end(cause instanceof ConnectException ? ProbeResult.NO_MEMBER : result);
    }

    private void end(ProbeResult outcome) {
        result = outcome;
        close();
    }

    private void close() {
        try (SocketChannel _ = channel) {
            channel = null;
        } catch (IOException e) {
            // The descriptor is released all the same.
        }
    }
}

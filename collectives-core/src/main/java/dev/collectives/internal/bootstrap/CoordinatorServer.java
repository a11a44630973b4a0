package dev.collectives.internal.bootstrap;

import dev.collectives.internal.bootstrap.CoordinatorFrames.Greeting;
import dev.collectives.internal.config.HostPort;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.net.ByteStream;
import dev.collectives.internal.net.Refusals;
import dev.collectives.internal.net.TlsFailure;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.WireException;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's side of the coordinator. It serves all connections on the joining thread, and never blocks on one.
 *
 * <p>It greets each connection, reads one request, and replies once it has an entry of every rank. A connection that
 * sends garbage, nothing, or a request under another secret affects no other. A process that disconnects frees its
 * rank. An authentic entry that rules the world out makes the coordinator refuse all, and it goes on listening for a
 * while so that late ranks learn the cause too.
 */
final class CoordinatorServer implements AutoCloseable {
    private static final int BACKLOG = 4096;

    /** Beyond the ranks, this many connections may be silent at once. A further one displaces the oldest. */
    private static final int MAX_SILENT_CONNECTIONS = 128;

    private static final int MAX_LISTED_RANKS = 32;

    private final JoinSettings settings;
    private final InetSocketAddress address;
    private final Selector selector;
    private final ServerSocketChannel listener;
    private final NavigableMap<Integer, JoinEntry> entries = new TreeMap<>();

    // Each connection is in one of these three sets, and passes through them in this order.
    private final SequencedSet<Client> greeted = new LinkedHashSet<>();
    private final Set<Client> registered = new HashSet<>();
    private final Set<Client> answered = new HashSet<>();

    private @Nullable JoinRefusal refusal;

    /** The ranks that have sent an authentic entry, even if they have left since. */
    private final Set<Integer> seenRanks = new HashSet<>();

    /** The largest size that any rank expects, since rank 0's own may be the wrong one. */
    private int largestSize;

    private boolean hasSeenOtherSecret;

    private final Refusals refusals;
    private @Nullable TlsFailure tlsFailure;

    private static final class Client {
        final FrameConnection connection;
        final Deadline requestDue;
        final UUID nonce = UUID.randomUUID();
        int rank;

        Client(FrameConnection connection, Deadline requestDue) {
            this.connection = connection;
            this.requestDue = requestDue;
        }
    }

    /** Starts to listen, or throws {@link java.net.BindException} if the port is taken. */
    CoordinatorServer(InetSocketAddress address, JoinSettings settings) throws IOException {
        this.settings = settings;
        this.address = address;
        refusals = new Refusals("The coordinator", settings.ticker());
        selector = Selector.open();
        listener = ServerSocketChannel.open();
        try {
            listener.bind(address, BACKLOG);
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    List<JoinEntry> gather(JoinEntry own, Deadline deadline) throws IOException, InterruptedException {
        entries.put(0, own);
        seenRanks.add(0);
        largestSize = settings.size();
        own.conflictWith(settings).ifPresent(this::refuseAll);
        while (refusal == null && entries.size() < settings.size() && !deadline.hasPassed()) {
            serve();
        }
        if (refusal == null && entries.size() == settings.size()) {
            List<JoinEntry> all = List.copyOf(entries.values());
            byte[] reply = CoordinatorFrames.reply(settings.secret(), all);
            List.copyOf(registered).forEach(client -> answer(client, reply));
            finish(deadline);
            return all;
        }
        JoinRefusal cause = refusal != null ? refusal : missingRanks();
        refuseAll(cause);
        Deadline notice = deadline.atMost(Timeouts.JOIN_FAILURE_NOTICE);
        while (seenRanks.size() < largestSize && !notice.hasPassed()) {
            serve();
        }
        finish(Deadline.after(Timeouts.COORDINATOR_LAST_REPLY, deadline.ticker()));
        throw cause.toException();
    }

    /** Stops listening before any rank has its reply, since that rank may at once join another world at this address. */
    private void finish(Deadline deadline) throws IOException, InterruptedException {
        listener.close();
        List.copyOf(greeted).forEach(this::drop);
        while (!answered.isEmpty()) {
            serve();
            if (deadline.hasPassed()) {
                return;
            }
        }
    }

    private void serve() throws IOException, InterruptedException {
        selector.select(EntryExchange.POLL_MILLIS);
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.isValid() && key.attachment() instanceof Client client) {
                serve(client);
            } else if (key.isValid()) {
                accept();
            }
        }
        selector.selectedKeys().clear();
        while (!greeted.isEmpty() && greeted.getFirst().requestDue.hasPassed()) {
            refuse(greeted.getFirst(), Refusals.SILENT);
        }
    }

    private void accept() throws IOException {
        SocketChannel channel = listener.accept();
        if (channel == null) {
            return;
        }
        if (greeted.size() - settings.size() >= MAX_SILENT_CONNECTIONS) {
            refuse(greeted.getFirst(), Refusals.DISPLACED);
        }
        try {
            Client client = new Client(
                    new FrameConnection(ByteStream.accepted(channel, settings.tls()), selector),
                    Deadline.after(Timeouts.HELLO, settings.ticker()));
            client.connection.attach(client);
            client.connection.send(new Greeting(settings.name(), settings.recordBytes(), client.nonce).encode());
            greeted.add(client);
        } catch (IOException resetByPeer) {
            channel.close();
        }
    }

    private void serve(Client client) {
        try {
            boolean isFlushed = client.connection.flush();
            if (answered.contains(client)) {
                if (isFlushed) {
                    drop(client);
                }
                return;
            }
            byte[] frame = client.connection.poll((long) settings.recordBytes() + JoinEntry.MAX_OVERHEAD_BYTES);
            if (frame != null && greeted.contains(client)) {
                request(client, frame);
            }
        } catch (EOFException e) {
            withdraw(client);
        } catch (IOException | WireException e) {
            tlsFailure = e instanceof TlsFailure failure ? failure : tlsFailure;
            refusals.log(client.connection.channel(), e);
            drop(client);
        }
    }

    private void refuse(Client client, String reason) {
        refusals.log(client.connection.channel(), reason);
        drop(client);
    }

    private void request(Client client, byte[] frame) {
        Optional<JoinEntry> authentic = CoordinatorFrames.readRequest(settings.secret(), client.nonce, frame);
        if (authentic.isEmpty()) {
            hasSeenOtherSecret = true;
            answer(client, JoinRefusal.otherSecret(0));
            return;
        }
        JoinEntry entry = authentic.get();
        if (entry.rank() < 0 || entry.rank() >= entry.size()) {
            throw new WireException("A request has a rank outside its world");
        }
        seenRanks.add(entry.rank());
        largestSize = Math.max(largestSize, entry.size());
        if (refusal == null) {
            entry.conflictWith(settings)
                    .or(() -> Optional.of(entry.rank())
                            .filter(entries::containsKey)
                            .map(JoinRefusal::duplicate))
                    .ifPresent(this::refuseAll);
        }
        if (refusal != null) {
            answer(client, refusal);
            return;
        }
        client.rank = entry.rank();
        entries.put(client.rank, entry);
        greeted.remove(client);
        registered.add(client);
    }

    /** A rank whose own deadline has passed closes its half of the connection, and is told who is missing. */
    private void withdraw(Client client) {
        if (registered.contains(client)) {
            answer(client, missingRanks());
            entries.remove(client.rank);
        } else {
            drop(client);
        }
    }

    private void refuseAll(JoinRefusal cause) {
        refusal = cause;
        List.copyOf(registered).forEach(client -> answer(client, cause));
    }

    private void answer(Client client, JoinRefusal cause) {
        answer(client, CoordinatorFrames.reply(settings.secret(), cause));
    }

    private void answer(Client client, byte[] reply) {
        greeted.remove(client);
        registered.remove(client);
        answered.add(client);
        client.connection.sendLast(reply);
    }

    private void drop(Client client) {
        if (registered.remove(client)) {
            entries.remove(client.rank);
        }
        greeted.remove(client);
        answered.remove(client);
        client.connection.close();
    }

    /** Ranks that started earlier have given up by now, so they are blamed only if no rank is missing altogether. */
    private JoinRefusal missingRanks() {
        Set<Integer> came = seenRanks.size() < settings.size() ? seenRanks : entries.keySet();
        List<Integer> missing = IntStream.range(0, settings.size())
                .filter(rank -> !came.contains(rank))
                .limit(MAX_LISTED_RANKS)
                .boxed()
                .toList();
        String problem = "Only %d of %d ranks came to the coordinator at %s within the join timeout, which is %s there."
                .formatted(
                        came.size(),
                        settings.size(),
                        HostPort.format(address),
                        DurationText.of(settings.timeout().toNanos()));
        problem += " Ranks %s%s are missing."
                .formatted(missing, settings.size() - came.size() > missing.size() ? " and more" : "");
        if (hasSeenOtherSecret) {
            problem += " A process with another secret was refused.";
        }
        if (tlsFailure != null) {
            problem += " A process was refused: %s.".formatted(tlsFailure.getMessage());
        }
        if (address.getAddress().isLoopbackAddress()) {
            problem += " On rank 0 that address is loopback, which other hosts cannot reach.";
        }
        return JoinRefusal.timeout(
                problem,
                "Check collectives.cluster.size, and that those ranks have started and can reach that address.",
                missing);
    }

    @Override
    public void close() throws IOException {
        try (listener;
                selector) {
            List.of(greeted, registered, answered)
                    .forEach(clients -> clients.forEach(client -> client.connection.close()));
        }
    }
}

package dev.collectives.internal.cluster.hazelcast;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;

/**
 * The map in which one job's processes meet: a ticket for each, and for a moment the roster that they agree on.
 *
 * <p>Every entry is a lease, so a dead job leaves nothing behind. Keys are strings and values bytes, so the members
 * that store them need none of our classes.
 */
final class Lobby {
    static final String MAP_PREFIX = "collectives.lobby.";
    static final Duration LEASE = Duration.ofSeconds(6);

    private static final String ROSTER = "roster";

    /**
     * @param roster empty if none is proposed
     * @param unreadable the entries of another release, or damaged ones, by key
     */
    record Contents(List<Ticket> tickets, List<MemberRecord> roster, Map<String, Unreadable> unreadable) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Unreadable(byte[] bytes, WireException cause) {}

    private final IMap<String, byte[]> map;

    Lobby(HazelcastInstance hazelcast, String job) {
        map = hazelcast.getMap(MAP_PREFIX + job);
    }

    /** A query, unlike {@code get}, bypasses any near cache that the application gives its maps by default. */
    Contents read() {
        List<Ticket> tickets = new ArrayList<>();
        List<MemberRecord> roster = List.of();
        Map<String, Unreadable> unreadable = new HashMap<>();
        for (Map.Entry<String, byte[]> entry : map.entrySet()) {
            try {
                if (entry.getKey().equals(ROSTER)) {
                    WireReader in = new WireReader(entry.getValue());
                    roster = in.list(() -> MemberRecord.decode(in.bytes()));
                } else {
                    tickets.add(Ticket.decode(entry.getValue()));
                }
            } catch (WireException e) {
                unreadable.put(entry.getKey(), new Unreadable(entry.getValue(), e));
            }
        }
        return new Contents(tickets, roster, unreadable);
    }

    void post(Ticket ticket) {
        map.set(ticket.token().toString(), ticket.encode(), LEASE.toMillis(), MILLISECONDS);
    }

    Future<?> withdraw(UUID token) {
        return map.deleteAsync(token.toString()).toCompletableFuture();
    }

    /** The first proposal wins. */
    void propose(List<MemberRecord> roster) {
        WireWriter out = new WireWriter();
        out.list(roster, member -> out.bytes(member.encode()));
        map.putIfAbsent(ROSTER, out.toBytes(), LEASE.toMillis(), MILLISECONDS);
    }

    void clearRoster() {
        map.delete(ROSTER);
    }
}

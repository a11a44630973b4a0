package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;

/**
 * The Hazelcast map in which the processes of one world meet. It holds a {@link Registration} for each process and,
 * while the world forms, the proposed membership.
 *
 * <p>Every entry is a lease, so a dead job leaves nothing behind. Keys are strings and values are bytes, so the members
 * that store them need none of our classes. Values carry an HMAC of the secret, and this class returns no member record
 * whose HMAC is wrong.
 */
final class Lobby {
    static final String MAP_PREFIX = "collectives.lobby.";
    static final Duration LEASE = Duration.ofSeconds(6);

    private static final String ROSTER = "roster";

    /** Leaves room for the HMAC, and for the fields that an entry has beside the member record. */
    private static final int WRAPPING_BYTES = 128;

    /**
     * The result of one read.
     *
     * @param proposal the proposed members in rank order; empty if there is no proposal
     * @param unauthenticated the registrations that were written with another secret, or with none
     * @param unreadable the entries that are damaged or come from an incompatible release
     * @param oversized how many entries were skipped because of their size
     */
    record Contents(
            List<Ticket> tickets,
            List<MemberRecord> roster,
            List<Outsider> outsiders,
            List<Unreadable> unreadable,
            int oversized) {
        static Contents of(Ticket only) {
            return new Contents(List.of(only), List.of(), List.of(), List.of(), 0);
        }

        List<Ticket> seated() {
            return tickets.stream().filter(ticket -> !ticket.isWaiting()).toList();
        }
    }

    /**
     * An entry that cannot be decoded.
     *
     * @param hash the hash of its bytes, which changes each time its owner renews it
     */
    record Unreadable(String key, int hash, WireException cause) {}

    private final IMap<Object, Object> map;
    private final Secret secret;
    private final long ticketBytes;
    private final long rosterBytes;

    Lobby(HazelcastInstance hazelcast, JoinSettings settings) {
        map = hazelcast.getMap(MAP_PREFIX + settings.name());
        secret = settings.secret();
        ticketBytes = (long) settings.recordBytes() + WRAPPING_BYTES;
        rosterBytes = ticketBytes * settings.size();
    }

    /**
     * Reads all entries. A query, unlike {@code get}, bypasses any near cache that the application gives its maps by
     * default.
     */
    Contents read() {
        List<Ticket> tickets = new ArrayList<>();
        List<MemberRecord> roster = List.of();
        List<Outsider> outsiders = new ArrayList<>();
        List<Unreadable> unreadable = new ArrayList<>();
        int oversized = 0;
        for (Map.Entry<Object, Object> entry : map.entrySet()) {
            if (!(entry.getKey() instanceof String key && entry.getValue() instanceof byte[] sealed)) {
                continue;
            }
            if (sealed.length > (key.equals(ROSTER) ? rosterBytes : ticketBytes)) {
                oversized++;
                continue;
            }
            boolean trusted = !secret.isSet();
            try {
                Secret.Opened opened = secret.open(sealed);
                trusted = opened.isAuthentic();
                if (!key.equals(ROSTER)) {
                    Ticket ticket = Ticket.decode(opened.content());
                    if (!trusted) {
                        outsiders.add(Outsider.of(key, ticket, opened.hasTag()));
                    } else if (key.equals(ticket.token().toString())) { // A copy would count its owner twice.
                        tickets.add(ticket);
                    }
                } else if (trusted) {
                    WireReader in = new WireReader(opened.content());
                    roster = in.list(() -> MemberRecord.decode(in.bytes()));
                }
            } catch (WireException e) {
                if (trusted) {
                    unreadable.add(new Unreadable(key, Arrays.hashCode(sealed), e));
                }
            }
        }
        return new Contents(tickets, roster, outsiders, unreadable, oversized);
    }

    void post(Ticket ticket) {
        map.set(ticket.token().toString(), secret.seal(ticket.encode()), LEASE.toMillis(), MILLISECONDS);
    }

    Future<?> withdraw(UUID token) {
        return map.deleteAsync(token.toString()).toCompletableFuture();
    }

    /** Proposes a membership, unless the store already has a proposal. */
    void propose(List<MemberRecord> roster) {
        WireWriter out = new WireWriter();
        out.list(roster, member -> out.bytes(member.encode()));
        map.putIfAbsent(ROSTER, secret.seal(out.toBytes()), LEASE.toMillis(), MILLISECONDS);
    }

    void clearRoster() {
        map.delete(ROSTER);
    }
}

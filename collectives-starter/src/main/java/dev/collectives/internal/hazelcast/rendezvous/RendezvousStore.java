package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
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
final class RendezvousStore {
    /** The map's name and the proposal's key are part of the wire format, which ranks of other releases share. */
    static final String MAP_PREFIX = "collectives.lobby.";

    private static final String PROPOSAL_KEY = "roster";

    /** Leaves room for the HMAC, and for the fields that an entry has beside the member record. */
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    /**
     * The result of one read.
     *
     * @param proposal the proposed members in rank order; empty if there is no proposal
     * @param unauthenticated the registrations that were written with another secret, or with none
     * @param unreadable the entries that are damaged or come from an incompatible release
     * @param oversized how many entries were skipped because of their size
     */
    record StoreContents(
            List<Registration> registrations,
            List<MemberRecord> proposal,
            List<UnauthenticatedEntry> unauthenticated,
            List<UnreadableEntry> unreadable,
            int oversized) {
        static StoreContents of(Registration only) {
            return new StoreContents(List.of(only), List.of(), List.of(), List.of(), 0);
        }

        List<Registration> assigned() {
            return registrations.stream()
                    .filter(registration -> !registration.isWaiting())
                    .toList();
        }
    }

    /**
     * An entry that cannot be decoded.
     *
     * @param hash the hash of its bytes, which changes each time its owner renews it
     */
    record UnreadableEntry(String key, int hash, WireException cause) {}

    private final IMap<Object, Object> map;
    private final Secret secret;
    private final long maxRegistrationBytes;
    private final long maxProposalBytes;

    RendezvousStore(HazelcastInstance hazelcast, JoinSettings settings) {
        map = hazelcast.getMap(MAP_PREFIX + settings.name());
        secret = settings.secret();
        maxRegistrationBytes = (long) settings.recordBytes() + ENTRY_OVERHEAD_BYTES;
        maxProposalBytes = maxRegistrationBytes * settings.size();
    }

    /**
     * Reads all entries. A query, unlike {@code get}, bypasses any near cache that the application gives its maps by
     * default.
     */
    StoreContents read() {
        List<Registration> registrations = new ArrayList<>();
        List<MemberRecord> proposal = List.of();
        List<UnauthenticatedEntry> unauthenticated = new ArrayList<>();
        List<UnreadableEntry> unreadable = new ArrayList<>();
        int oversized = 0;
        for (Map.Entry<Object, Object> entry : map.entrySet()) {
            if (!(entry.getKey() instanceof String key && entry.getValue() instanceof byte[] sealed)) {
                continue;
            }
            if (sealed.length > (key.equals(PROPOSAL_KEY) ? maxProposalBytes : maxRegistrationBytes)) {
                oversized++;
                continue;
            }
            boolean trusted = !secret.isSet();
            try {
                Secret.Unsealed opened = secret.open(sealed);
                trusted = opened.isAuthentic();
                if (!key.equals(PROPOSAL_KEY)) {
                    Registration registration = Registration.decode(opened.content());
                    if (!trusted) {
                        unauthenticated.add(UnauthenticatedEntry.of(key, registration, opened.hasTag()));
                    } else if (key.equals(registration.incarnationId().toString())) {
                        // A copy under another key would count its owner twice.
                        registrations.add(registration);
                    }
                } else if (trusted) {
                    WireReader in = new WireReader(opened.content());
                    proposal = in.list(() -> MemberRecord.decode(in.bytes()));
                }
            } catch (WireException e) {
                if (trusted) {
                    unreadable.add(new UnreadableEntry(key, Arrays.hashCode(sealed), e));
                }
            }
        }
        return new StoreContents(registrations, proposal, unauthenticated, unreadable, oversized);
    }

    void register(Registration registration) {
        map.set(
                registration.incarnationId().toString(),
                secret.seal(registration.encode()),
                Timeouts.RENDEZVOUS_LEASE.toMillis(),
                MILLISECONDS);
    }

    Future<?> deregister(UUID incarnationId) {
        return map.deleteAsync(incarnationId.toString()).toCompletableFuture();
    }

    /** Proposes a membership, unless the store already has a proposal. */
    void propose(List<MemberRecord> membership) {
        WireWriter out = new WireWriter();
        out.list(membership, member -> out.bytes(member.encode()));
        map.putIfAbsent(PROPOSAL_KEY, secret.seal(out.toBytes()), Timeouts.RENDEZVOUS_LEASE.toMillis(), MILLISECONDS);
    }

    void clearProposal() {
        map.delete(PROPOSAL_KEY);
    }
}

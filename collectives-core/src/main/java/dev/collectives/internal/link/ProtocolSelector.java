package dev.collectives.internal.link;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.internal.cost.TransferCosts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the cheapest of one link's protocols for each send. It builds a table by length for each {@link SendKey} on
 * first use. It is not thread-safe.
 *
 * @param <C> the type of the link's sending end
 */
public final class ProtocolSelector<C> {
    private final List<SendProtocol<C>> protocols;
    private final TransferCosts costs;
    private final Tuning tuning;

    @SuppressWarnings("unchecked")
    private final @Nullable LowerEnvelope<SendProtocol.ProtocolCandidate<C>>[] tables =
            (LowerEnvelope<SendProtocol.ProtocolCandidate<C>>[]) new LowerEnvelope<?>[SendKey.COUNT];

    public ProtocolSelector(List<SendProtocol<C>> protocols, TransferCosts costs, Tuning tuning) {
        this.protocols = protocols;
        this.costs = costs;
        this.tuning = tuning;
    }

    /** Advances a send by its selected protocol, and returns whether anything happened. */
    public boolean progress(C channel, Transfer transfer) {
        return protocolOf(transfer).progress(channel, transfer, transfer.selection.fragmentBytes);
    }

    /** Returns a send's protocol. The transfer caches the selection until its key, its length or its link changes. */
    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // This selector made the cached selection.
    public SendProtocol<C> protocolOf(Transfer transfer) {
        int key = transfer.key();
        Transfer.CachedSelection selection = transfer.selection;
        if (selection.key != key || selection.length != transfer.length() || selection.selector != this) {
            SendProtocol.ProtocolCandidate<C> candidate = table(key).at(transfer.length());
            selection.key = key;
            selection.length = transfer.length();
            selection.selector = this;
            selection.protocol = candidate.protocol();
            selection.fragmentBytes = candidate.fragmentBytes();
        }
        return (SendProtocol<C>) requireNonNull(selection.protocol);
    }

    public Tuning tuning() {
        return tuning;
    }

    /** It allocates nothing, since the heap may be full. */
    public void abort(C channel) {
        for (int i = 0; i < protocols.size(); i++) {
            protocols.get(i).abort(channel);
        }
    }

    public LowerEnvelope<SendProtocol.ProtocolCandidate<C>> table(SendKey key) {
        return table(key.index());
    }

    private LowerEnvelope<SendProtocol.ProtocolCandidate<C>> table(int index) {
        LowerEnvelope<SendProtocol.ProtocolCandidate<C>> table = tables[index];
        return table != null ? table : select(index);
    }

    private LowerEnvelope<SendProtocol.ProtocolCandidate<C>> select(int index) {
        SendKey key = SendKey.of(index);
        var table = new LowerEnvelope<>(
                protocols.stream()
                        .filter(protocol -> protocol.name().sends(key.memory()))
                        .flatMap(protocol -> protocol.candidates(key, costs, tuning).stream())
                        .toList(),
                SendProtocol.ProtocolCandidate::estimate);
        tables[index] = table;
        return table;
    }
}

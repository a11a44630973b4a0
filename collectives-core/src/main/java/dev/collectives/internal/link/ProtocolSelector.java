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
    private final @Nullable LowerEnvelope<SendProtocol.Offer<C>>[] tables =
            (LowerEnvelope<SendProtocol.Offer<C>>[]) new LowerEnvelope<?>[SendKey.COUNT];

    public ProtocolSelector(List<SendProtocol<C>> protocols, TransferCosts costs, Tuning tuning) {
        this.protocols = protocols;
        this.costs = costs;
        this.tuning = tuning;
    }

    /**
     * Advances a send by its selected protocol, and returns whether anything happened. The transfer caches the
     * selection until its key, its length or its link changes.
     */
    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // This selector made the cached selection.
    public boolean progress(C channel, Transfer transfer) {
        int key = transfer.key();
        Transfer.Choice choice = transfer.choice;
        if (choice.key != key || choice.length != transfer.length() || choice.selector != this) {
            SendProtocol.Offer<C> offer = table(key).at(transfer.length());
            choice.key = key;
            choice.length = transfer.length();
            choice.selector = this;
            choice.protocol = offer.protocol();
            choice.fragmentBytes = offer.fragmentBytes();
        }
        return ((SendProtocol<C>) requireNonNull(choice.protocol)).progress(channel, transfer, choice.fragmentBytes);
    }

    public void abort(C channel) {
        protocols.forEach(protocol -> protocol.abort(channel));
    }

    public LowerEnvelope<SendProtocol.Offer<C>> table(SendKey key) {
        return table(key.index());
    }

    private LowerEnvelope<SendProtocol.Offer<C>> table(int index) {
        LowerEnvelope<SendProtocol.Offer<C>> table = tables[index];
        return table != null ? table : select(index);
    }

    private LowerEnvelope<SendProtocol.Offer<C>> select(int index) {
        SendKey key = SendKey.of(index);
        var table = new LowerEnvelope<>(
                protocols.stream()
                        .flatMap(protocol -> protocol.offers(key, costs, tuning).stream())
                        .toList(),
                SendProtocol.Offer::estimate);
        tables[index] = table;
        return table;
    }
}

package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import java.util.List;

/**
 * One way to send over a link. It says what it would cost, and {@link ProtocolSelector} alone decides when it is used.
 *
 * @param <C> the link's sending end, which holds all state
 */
public interface SendProtocol<C> {
    /** The protocol with fragments of so many bytes. The estimate supports just the sizes that it can send. */
    record Offer<C>(SendProtocol<C> protocol, int fragmentBytes, Estimate estimate) {}

    Protocol name();

    /** None if it cannot serve the key. */
    List<Offer<C>> offers(SendKey key, TransferCosts costs, Tuning tuning);

    /**
     * Moves the transfer on as far as it can at once, and tells whether anything happened. If it turns out that it cannot send
     * it, it calls {@link Transfer#fallBackToCopy}, and another protocol is selected.
     */
    boolean progress(C channel, Transfer transfer, int fragmentBytes);

    /** The channel is closing, perhaps in mid-transfer. From now on, no read of the sender's memory may count. */
    default void abort(C channel) {}
}

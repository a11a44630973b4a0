package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import java.util.List;

/**
 * One way to send over a link. A protocol only states its costs, and {@link ProtocolSelector} decides when to use it.
 *
 * @param <C> the type of the link's sending end, which holds all state
 */
public interface SendProtocol<C> {
    /** A protocol with one fragment size. The estimate is defined only for the lengths that it can send. */
    record ProtocolCandidate<C>(SendProtocol<C> protocol, int fragmentBytes, Estimate estimate) {}

    Protocol name();

    /** Returns the ways in which this protocol can serve such a send, or an empty list if it cannot. */
    List<ProtocolCandidate<C>> candidates(SendKey key, TransferCosts costs, Tuning tuning);

    /**
     * Advances the transfer as far as it can without blocking, and returns whether anything happened. A protocol that
     * finds that it cannot send the transfer calls {@link Transfer#fallBackToCopy}, and the selector then chooses
     * another.
     */
    boolean progress(C channel, Transfer transfer, int fragmentBytes);

    /**
     * Called when the channel closes, possibly during a transfer. Afterwards the peer must not accept anything that it
     * reads from the sender's memory.
     */
    default void abort(C channel) {}
}

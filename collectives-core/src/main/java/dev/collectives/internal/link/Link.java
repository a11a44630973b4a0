package dev.collectives.internal.link;

import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One way to move payload between processes. A link creates the two ends of a channel, a {@link Sender} and a
 * {@link Receiver}, and transfers then use those ends directly.
 *
 * <p>The transport opens a channel in three steps:
 *
 * <ol>
 *   <li>The sending rank asks each link for an {@link #offer}, and sends all offers in one {@link Open}.
 *   <li>The receiving rank asks its links to {@link #accept}, in order of preference, and sends the first answer.
 *   <li>The sending rank connects the offer that the answer chose, and withdraws the others.
 * </ol>
 *
 * <p>A link that should work for a pair but does not throws {@link LinkFailure} in any of these steps. The pair then
 * uses its {@link ControlLink}, which reaches every peer.
 */
public interface Link {
    LinkKind kind();

    /** Returns why the link is slower than its settings allow, if it knows that it is. */
    default Optional<String> warning() {
        return Optional.empty();
    }

    /** Returns the selector of this link's protocols, for reports. */
    ProtocolSelector<?> selector();

    /** Reserves what a channel to a peer needs, or returns null if this link does not reach that peer. */
    @Nullable
    Offer offer(LinkPeer peer);

    /** Creates the receiving end of a channel, or returns null if the request has no offer that this link can use. */
    @Nullable
    Acceptance accept(LinkPeer peer, Open request);

    /** Handles a control message if it belongs to this link, and returns whether it did. */
    default boolean handle(LinkPeer sender, ControlMessage message) {
        return false;
    }

    /** Releases what this link keeps for a peer that has left or failed, once its channels are closed. */
    default void gone(LinkPeer peer) {}

    /** Drops all record of a peer that has been gone for long. */
    default void forget(LinkPeer peer) {}

    /** Returns how many closed channels still wait for the network or for the peer. */
    default int closingChannels() {
        return 0;
    }

    /** The sending rank's half of a channel, until the peer has answered. */
    interface Offer {
        /** Returns the request with this offer's fields filled in. */
        Open addTo(Open request);

        boolean isChosenBy(Opened answer);

        /**
         * Creates the sending end, which takes over what the offer reserved. If this throws, the offer still holds
         * that.
         */
        Sender connect(Opened answer);

        /** Frees what the offer reserved. The peer may have accepted it, or may still do so. */
        void withdraw();

        /** Frees what the offer reserved, which the peer has chosen not to use. */
        default void declined() {
            withdraw();
        }
    }

    /** The receiving end of a new channel, and the answer that tells the sending rank of it. */
    record Acceptance(Receiver receiver, Opened answer) {}
}

package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Envelope;
import dev.collectives.Probe;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.transport.Transport;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Gives the MPI facade what it needs of a group beyond the template, which must be one that this library has created. */
public final class MpiHooks {
    /** The id of this process among {@link #processIds}. */
    public static final int SELF = Transport.SELF;

    /** Ports are numbered below this. */
    public static final int PORTS = SpecialMessages.HIDDEN_TAGS / 2;

    private final DefaultCollectiveTemplate template;

    /** A duplicate that has been started. {@code finish} waits for the request, and may be called once. */
    public record Duplicate(CollectiveRequest request, Supplier<CollectiveGroup> finish) {}

    public MpiHooks(CollectiveTemplate template) {
        this.template = (DefaultCollectiveTemplate) template;
    }

    /** Returns an id for the process at each rank. A process has the same one in all groups, but only on this rank. */
    public int[] processIds() {
        GroupMembers members = template.group().members();
        return IntStream.range(0, members.size()).map(members::peerId).toArray();
    }

    /** The duplicate keeps the group's grid or graph. */
    public Duplicate startDuplicate() {
        GroupFactory.PendingDuplicate pending = template.groupFactory().startDuplicate();
        return new Duplicate(
                pending.exchange(), () -> template.likeThis(pending.finish().get()));
    }

    /** Sends a message that only {@link #receiveAtPort} can match. */
    public void sendToPort(TypedBuffer data, int destination, int port) {
        template.specialMessages().sendHidden(data, destination, PORTS + port);
    }

    public Optional<Probe> tryProbeAtPort(int port) {
        return template.specialMessages()
                .tryProbe(
                        CollectiveTemplate.ANY_SOURCE,
                        PORTS + port,
                        probe -> probe.as(Message.Form.PROBE).hidden())
                .map(Message::probe);
    }

    public Envelope receiveAtPort(TypedBuffer data, int source, int port) {
        return template.specialMessages().receiveHidden(data, source, PORTS + port);
    }
}

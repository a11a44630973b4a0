package dev.collectives.internal.recovery;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveCluster;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.transport.Peer;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs and publishes the changes of a world. It reports each lost rank once per epoch. */
public final class ClusterEventPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(CollectiveCluster.class);

    private final Consumer<ClusterEvent> events;

    @GuardedBy("this")
    private final BitSet reportedLost = new BitSet();

    @GuardedBy("this")
    private @Nullable Epoch epoch;

    public ClusterEventPublisher(Consumer<ClusterEvent> events) {
        this.events = events;
    }

    /** Reports later losses against this epoch. */
    public synchronized void setEpoch(Epoch next) {
        epoch = next;
        reportedLost.clear();
    }

    public synchronized void lost(Peer peer) {
        if (epoch != null && peer.isLost()) {
            lost(epoch.world().members().rankOf(peer.id()), requireNonNull(peer.failure()), Level.WARN);
        }
    }

    public synchronized void left(Peer peer) {
        if (epoch != null) {
            missing(List.of(epoch.world().members().rankOf(peer.id())));
        }
    }

    /** Reports ranks that have left. It logs no warning, because ranks also leave at the normal end of a job. */
    void missing(List<Integer> ranks) {
        ranks.forEach(rank -> lost(rank, "it has left", Level.DEBUG));
    }

    public void joined(Epoch first) {
        events.accept(
                new ClusterEvent.Joined(first.number(), first.world().members().rank(), first.members()));
    }

    void recovered(Epoch next) {
        GroupMembers members = next.world().members();
        LOG.info(
                "The world has recovered: this is rank {} of {} in epoch {}",
                members.rank(),
                members.size(),
                next.number());
        events.accept(new ClusterEvent.NewEpoch(next.number(), members.rank(), next.members()));
    }

    private synchronized void lost(int rank, String reason, Level level) {
        // A rank that is out loses touch with all others, who are not to blame.
        if (epoch != null
                && rank >= 0
                && !reportedLost.get(rank)
                && !reportedLost.get(epoch.world().members().rank())) {
            reportedLost.set(rank);
            LOG.atLevel(level)
                    .log("The world has lost {}: {}", epoch.world().members().describe(rank), reason);
            events.accept(new ClusterEvent.RankLost(epoch.number(), epoch.member(rank), reason));
        }
    }
}

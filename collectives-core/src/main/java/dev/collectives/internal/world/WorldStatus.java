package dev.collectives.internal.world;

import dev.collectives.CollectiveException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.recovery.Epoch;
import dev.collectives.internal.recovery.LinkWarnings;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows of its world.
 *
 * @param processes the members' records, by rank
 * @param gone the ranks that are no longer there, each with {@code lost} or {@code left}
 * @param links for each rank that this one has exchanged data with, the link in use: {@code shared memory}, {@code
 *     ucx}, {@code socket}, or {@code ucx} and in brackets why shared memory failed
 * @param warnings reasons why the links are slower than the hardware allows
 * @param failure why the world is broken, if it is
 */
public record WorldStatus(
        State state,
        int rank,
        long epoch,
        List<MemberRecord> processes,
        Map<Integer, String> gone,
        Map<Integer, String> links,
        List<String> warnings,
        @Nullable CollectiveException failure,
        LinkSettings link) {
    /** The condition of a world that has formed, or has failed to form. */
    public enum State {
        WHOLE,
        RECOVERING,
        BROKEN
    }

    static WorldStatus failed(CollectiveException cause, LinkSettings link) {
        return new WorldStatus(State.BROKEN, -1, 0, List.of(), Map.of(), Map.of(), List.of(), cause, link);
    }

    public List<String> hosts() {
        return processes.stream().map(process -> process.placement().hostName()).toList();
    }

    /** Takes a snapshot without a lock, so it answers while a call is stuck. */
    static WorldStatus of(Recovery recovery, LinkSettings link) {
        CollectiveException failedRecovery = recovery.lastFailure();
        boolean recovering = recovery.isInProgress() && failedRecovery == null;
        Epoch epoch = recovery.current();
        GroupMembers members = epoch.world().members();
        Map<Integer, String> links = new TreeMap<>();
        members.others()
                .forEach(rank -> Optional.ofNullable(epoch.world()
                                .engine()
                                .transport()
                                .peer(members.peerId(rank))
                                .link())
                        .ifPresent(used -> links.put(rank, used)));
        Map<Integer, String> gone = epoch.gone();
        CollectiveException failure =
                failedRecovery != null ? failedRecovery : epoch.world().state().failure();
        if (failure == null && !gone.isEmpty()) {
            failure = new PeerFailedException(
                    "Ranks " + gone.keySet() + " are no longer there", List.copyOf(gone.keySet()));
        }
        State state = recovering ? State.RECOVERING : failure == null ? State.WHOLE : State.BROKEN;
        return new WorldStatus(
                state,
                members.rank(),
                epoch.number(),
                members.processes(),
                gone,
                links,
                link.isNative() ? LinkWarnings.of(epoch) : List.of(),
                failure,
                link);
    }
}

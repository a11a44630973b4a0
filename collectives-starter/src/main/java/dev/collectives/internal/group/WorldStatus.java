package dev.collectives.internal.group;

import dev.collectives.ClusterMember;
import dev.collectives.CollectiveException;
import dev.collectives.internal.engine.Members;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows of its world.
 *
 * @param hosts each rank's host name
 * @param links for each rank that this one has exchanged data with, the link in use: {@code shared memory},
 *     {@code ucx}, or {@code ucx} and in brackets why shared memory failed
 * @param failure why the world is broken, if it is
 */
public record WorldStatus(
        int rank,
        long epoch,
        List<String> hosts,
        Map<Integer, String> links,
        @Nullable CollectiveException failure) {
    /** It takes no lock, so it answers while a call is stuck. */
    static WorldStatus of(Epoch epoch) {
        Members members = epoch.world().members();
        Map<Integer, String> links = new TreeMap<>();
        members.others()
                .forEach(rank -> Optional.ofNullable(epoch.world()
                                .engine()
                                .transport()
                                .peer(members.peerId(rank))
                                .link())
                        .ifPresent(link -> links.put(rank, link)));
        List<String> hosts = epoch.members().stream().map(ClusterMember::host).toList();
        return new WorldStatus(
                members.rank(),
                epoch.number(),
                hosts,
                links,
                epoch.world().team().failure());
    }
}

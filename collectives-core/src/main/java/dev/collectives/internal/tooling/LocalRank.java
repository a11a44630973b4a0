package dev.collectives.internal.tooling;

import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.World;
import dev.collectives.internal.world.WorldStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** This process's rank, as a tool sees it. Only {@link #render} and {@link #leave} work before the world has formed. */
public final class LocalRank {
    /** Tells a user why {@link #render} returned nothing. */
    public static final String UNAVAILABLE = Inspector.UNAVAILABLE;

    private final World world;

    public LocalRank(World world) {
        this.world = world;
    }

    /** Returns a report's output, or nothing if the world cannot be inspected at the moment. Any thread may call it. */
    public Optional<String> render(ReportQuery query) {
        return query.request().render(new Inspector(world));
    }

    /** Returns this rank's number, host and process, for a heading. */
    public String describe() {
        WorldStatus status = status();
        return "rank " + status.rank() + ", "
                + status.processes().get(status.rank()).process();
    }

    /** Describes the link to each rank with which this one has exchanged data. */
    public SortedMap<Integer, String> links() {
        return new TreeMap<>(status().links());
    }

    /** Closes the world and tells the other ranks, for a process that will halt without an orderly shutdown. */
    public void leave() {
        world.close();
    }

    List<MemberRecord> peers() {
        WorldStatus status = status();
        List<MemberRecord> peers = new ArrayList<>(status.processes());
        peers.remove(status.rank());
        return peers;
    }

    private WorldStatus status() {
        return world.status().orElseThrow();
    }
}

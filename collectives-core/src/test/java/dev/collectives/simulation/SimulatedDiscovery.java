package dev.collectives.simulation;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;

/** Gives the first processes their ranks at once. A later one waits as a spare, whose registration outlasts its death. */
final class SimulatedDiscovery implements Discovery {
    private final SimulatedProcess process;
    private final List<MemberRecord> founders;
    private final List<Spare> spares;
    private Membership assigned;
    private boolean closed;

    /** All processes share the two lists. */
    SimulatedDiscovery(SimulatedProcess process, List<MemberRecord> founders, List<Spare> spares) {
        this.process = process;
        this.founders = founders;
        this.spares = spares;
    }

    @Override
    public Membership join(MemberRecord self) {
        if (process.pid < founders.size()) {
            assigned = new Membership(process.pid, founders);
            return assigned;
        }
        Spare spare = new Spare(self, null);
        spares.add(spare);
        while (assigned == null && !closed) {
            process.yieldCore();
        }
        spares.removeIf(other -> other.member().pid() == process.pid);
        if (assigned == null) {
            throw new CollectiveException("The spare has closed", List.of());
        }
        return assigned;
    }

    boolean hasRank() {
        return assigned != null || process.pid < founders.size();
    }

    @Override
    public boolean assignRank(Membership membership) {
        if (assigned != null || closed) {
            return false;
        }
        assigned = membership;
        return true;
    }

    @Override
    public List<Spare> spares() {
        return List.copyOf(spares);
    }

    @Override
    public void setSparesNeeded(boolean needed) {}

    @Override
    public void onDeparture(Runnable callback) {}

    @Override
    public void close() {
        closed = true;
    }
}

package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.function.Function;

/** A discovery that gets the membership from a function, and never has spares. */
public record FixedDiscovery(Function<MemberRecord, Membership> membership) implements Discovery {
    @Override
    public Membership join(MemberRecord self) {
        return membership.apply(self);
    }

    @Override
    public boolean assignRank(Membership offered) {
        return false;
    }

    @Override
    public boolean supportsSpares() {
        return false;
    }

    @Override
    public List<Spare> spares() {
        return List.of();
    }

    @Override
    public void setSparesNeeded(boolean needed) {
        // There are no spares to poll for.
    }

    @Override
    public void onDeparture(Runnable callback) {
        // This discovery does not watch other processes.
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}

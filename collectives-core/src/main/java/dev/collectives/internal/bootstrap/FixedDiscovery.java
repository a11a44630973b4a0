package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.function.Function;

/** A discovery that gets the membership from a function, and never has spares. */
public record FixedDiscovery(Function<MemberRecord, Roster> roster) implements Discovery {
    @Override
    public Roster join(MemberRecord self) {
        return roster.apply(self);
    }

    @Override
    public boolean seat(Roster offered) {
        return false;
    }

    @Override
    public List<Spare> spares() {
        return List.of();
    }

    @Override
    public void wantSpares(boolean urgently) {
        // There are no spares to poll for.
    }

    @Override
    public void onDeparture(Runnable hint) {
        // This discovery does not watch other processes.
    }

    @Override
    public void close() {
        // It holds nothing.
    }
}

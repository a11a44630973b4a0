package dev.collectives.app.doctor;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Runs the checks on every rank of a running world, and gathers the outcomes. */
public record DoctorJob(CollectivesProperties properties, Supplier<World> process)
        implements CollectiveJob<Void, ConsoleReply> {
    public static final String NAME = "doctor";

    @Override
    public ConsoleReply run(CollectiveTemplate world, Void nothing) {
        List<MemberRecord> peers =
                new ArrayList<>(process.get().status().orElseThrow().processes());
        MemberRecord self = peers.remove(world.rank());
        return ConsoleReply.json(world.objects()
                .allGather(
                        Examination.of("rank " + world.rank() + ", " + self.process(), properties, peers),
                        Examination.class));
    }
}

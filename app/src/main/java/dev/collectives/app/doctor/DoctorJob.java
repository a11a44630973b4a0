package dev.collectives.app.doctor;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.tooling.LocalRank;
import dev.collectives.internal.tooling.starter.PropertyChecks;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;

/** Runs the checks on every rank of a running world, and gathers the outcomes. */
public record DoctorJob(CollectivesProperties properties, BeanFactory beans, Supplier<LocalRank> rank)
        implements CollectiveJob<Void, ConsoleReply> {
    public static final String NAME = "doctor";

    @Override
    public ConsoleReply run(CollectiveTemplate world, Void nothing) {
        LocalRank self = rank.get();
        Examination own = new Examination(
                self.describe(), PropertyChecks.of(properties, beans).run(self));
        return ConsoleReply.json(world.objects().allGather(own, Examination.class));
    }
}

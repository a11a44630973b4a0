package dev.collectives.app.node;

import dev.collectives.CollectiveJob;
import dev.collectives.app.bench.BenchJob;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.doctor.DoctorJob;
import dev.collectives.app.inspect.WarmUpCalls;
import dev.collectives.app.tune.TuneJob;
import dev.collectives.app.typed.TypedCall;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.tooling.LocalRank;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;

/** The jobs that commands can run on a node. Each returns a {@link ConsoleReply}. */
public final class NodeJobs {
    @Bean(WarmUpCalls.JOB)
    static WarmUpCalls exercise() {
        return new WarmUpCalls();
    }

    @Bean(TypedCall.JOB)
    static CollectiveJob<TypedCall, ConsoleReply> typedCall() {
        return (world, call) -> call.run(world);
    }

    @Bean(BenchJob.NAME)
    static BenchJob bench() {
        return new BenchJob();
    }

    @Bean(TuneJob.NAME)
    static TuneJob tune() {
        return new TuneJob();
    }

    @Bean(DoctorJob.NAME)
    static DoctorJob doctor(CollectivesProperties properties, BeanFactory beans, ObjectProvider<LocalRank> rank) {
        return new DoctorJob(properties, beans, rank::getObject);
    }
}

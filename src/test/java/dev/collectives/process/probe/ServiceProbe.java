package dev.collectives.process.probe;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.ReduceOp;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** A web service whose requests run jobs. It needs the jars of {@code app} on its class path. */
@EnableAutoConfiguration(excludeName = "org.springframework.shell.core.autoconfigure.SpringShellAutoConfiguration")
@RestController
public final class ServiceProbe {
    private final CollectiveJobs jobs;

    ServiceProbe(CollectiveJobs jobs) {
        this.jobs = jobs;
    }

    public static void main(String[] args) {
        SpringApplication application = new SpringApplication(ServiceProbe.class);
        application.setSources(Set.of("dev.collectives.app.console.ConsoleBeans"));
        application.run(args);
    }

    @GetMapping("/{job}/{argument}")
    CompletableFuture<String> run(@PathVariable String job, @PathVariable int argument) {
        return jobs.submit(job, argument, Long.class)
                .handle((result, failure) -> failure == null ? result.toString() : failure.toString());
    }

    @EventListener
    void tellPort(ApplicationReadyEvent ready) {
        System.out.println("@" + ready.getApplicationContext().getEnvironment().getProperty("local.server.port"));
    }

    @Bean
    static CollectiveJob<Integer, Long> sum() {
        return (world, value) -> world.allReduce((long) value * (world.rank() + 1), ReduceOp.SUM);
    }

    /** The given rank sleeps until the test writes it a line. */
    @Bean
    static CollectiveJob<Integer, Long> sleep() {
        return (world, sleeper) ->
                world.allReduce(world.rank() == sleeper ? Long.parseLong(IO.readln()) : 0, ReduceOp.SUM);
    }

    @Bean
    static CollectiveJob<Integer, Long> dawdle() {
        return (world, dawdler) -> {
            for (int step = 0; step < 130; step++) {
                Thread.sleep(world.rank() == dawdler ? 40 : 0);
                world.allReduce(1, ReduceOp.SUM);
            }
            return 0L;
        };
    }
}

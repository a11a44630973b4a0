package dev.collectives.autoconfigure;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** A user's smallest application. It never closes its context: main just returns. */
@EnableAutoConfiguration
public final class SummingApplication {

    public static void main(String[] args) {
        SpringApplication.run(SummingApplication.class, args);
    }

    @Bean
    ApplicationRunner sum(CollectiveTemplate world) {
        return _ ->
                System.out.printf("rank %d has %d%n", world.rank(), world.allReduce(world.rank() + 1, ReduceOp.SUM));
    }
}

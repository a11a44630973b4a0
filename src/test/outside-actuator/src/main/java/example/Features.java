package example;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;

/** Reduces, and prints what became of each feature that depends on Spring Boot's version. */
@SpringBootApplication
public class Features {
    public static void main(String[] args) {
        new SpringApplicationBuilder(Features.class)
                .properties(
                        "spring.jmx.enabled=true",
                        "management.endpoints.jmx.exposure.include=health,flightrecorder,protocols",
                        "management.endpoint.health.show-components=always")
                .run(args)
                .close();
    }

    @Bean
    ApplicationRunner report(CollectiveTemplate collectives, MeterRegistry meters) {
        return _ -> {
            try {
                System.out.println(
                        "objects " + collectives.objects().allGather("r" + collectives.rank(), String.class));
            } catch (IllegalStateException refusal) {
                System.out.println("objects refused: " + refusal.getMessage());
            }
            double[] values = {1, collectives.rank() + 1};
            collectives.allReduce(values, ReduceOp.SUM);
            System.out.println("sum " + Arrays.toString(values));

            System.out.println(
                    "whole " + meters.get("collectives.whole").gauge().value());
            System.out.println(
                    "health " + ((Map<?, ?>) read("Health", "health", 0).get("components")).containsKey("collectives"));
            System.out.println(
                    "flight record " + read("Flightrecorder", "read", 1).containsKey("verdict"));
            System.out.println("protocols " + read("Protocols", "read", 3).containsKey("algorithms"));
            collectives.barrier();
        };
    }

    /** Calls an endpoint's operation, and leaves out all of its optional parameters. */
    private static Map<?, ?> read(String endpoint, String operation, int parameters) throws JMException {
        return (Map<?, ?>) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("org.springframework.boot:type=Endpoint,name=" + endpoint),
                        operation,
                        new Object[parameters],
                        Collections.nCopies(parameters, String.class.getName()).toArray(String[]::new));
    }
}

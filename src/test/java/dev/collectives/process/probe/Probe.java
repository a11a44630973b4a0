package dev.collectives.process.probe;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** The Spring Boot application of the programs that these tests launch. It has no beans of its own. */
@EnableAutoConfiguration
final class Probe {
    private Probe() {}

    static ConfigurableApplicationContext start(String... args) {
        return SpringApplication.run(Probe.class, args);
    }
}

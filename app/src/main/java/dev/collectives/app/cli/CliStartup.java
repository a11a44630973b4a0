package dev.collectives.app.cli;

import java.io.PrintStream;
import java.io.PrintWriter;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts Spring Boot for a command-line process, and reserves standard output for results. */
public final class CliStartup {
    /** The real standard output. Once Boot has started, {@link System#out} leads to standard error. */
    public static final PrintStream STANDARD_OUTPUT = System.out;

    private CliStartup() {}

    public static ConfigurableApplicationContext start(Class<?>... sources) {
        System.setOut(System.err);
        // The working folder is the user's, and an application.properties there is meant for their application.
        return new SpringApplication(sources).run("--spring.config.location=classpath:collectives-app.properties");
    }

    public static PrintWriter results() {
        return new PrintWriter(STANDARD_OUTPUT, true, STANDARD_OUTPUT.charset());
    }
}

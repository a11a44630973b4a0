package dev.collectives.app;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandRunner;
import java.io.PrintWriter;
import java.util.List;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;
import org.springframework.shell.core.autoconfigure.CommandRegistryAutoConfiguration;

/**
 * Runs one command. To add one, write a {@code @Component} with a {@code @Command} method whose {@code help} is its
 * usage line, as {@link dev.collectives.app.launch.LaunchCommand} does.
 *
 * <p>The only auto-configuration that it imports is Spring Shell's registry. This process is not a rank, and Spring
 * Shell's own runner would exit with 0 after a usage error.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@ComponentScan
@Import(CommandRegistryAutoConfiguration.class)
public class CollectivesApplication {
    public static void main(String[] args) {
        CommandRunner runner = CliStartup.start(CollectivesApplication.class).getBean(CommandRunner.class);
        System.exit(runner.run(
                List.of(args), CliStartup.results(), new PrintWriter(System.err, true, System.err.charset())));
    }
}

package dev.collectives.app;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandRunner;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.launch.LaunchCommand;
import dev.collectives.app.node.ConsoleRank;
import dev.collectives.internal.tooling.starter.TlsBeans;
import java.io.PrintWriter;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.shell.core.autoconfigure.CommandRegistryAutoConfiguration;

/**
 * Runs one command. To add one, write a {@code @Component} with a {@code @Command} method whose {@code help} is its
 * usage line, as {@link LaunchCommand} does.
 *
 * <p>The only auto-configuration that it imports is Spring Shell's registry. This process is not a rank, and Spring
 * Shell's own runner would exit with 0 after a usage error.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@ComponentScan
@Import({CommandRegistryAutoConfiguration.class, TlsBeans.class})
public class CollectivesApplication {
    public static void main(String[] args) {
        List<String> words = List.of(args);
        System.exit(LaunchCommand.runWithoutSpring(words).orElseGet(() -> run(words)));
    }

    private static int run(List<String> words) {
        CommandRunner runner = CliStartup.start(CollectivesApplication.class).getBean(CommandRunner.class);
        return runner.run(words, CliStartup.results(), new PrintWriter(System.err, true, System.err.charset()));
    }

    /** A node has the jobs of the commands, and they use the connector. So the two are joined here, above both. */
    @Bean
    static WorldConnector worldConnector(Environment environment, BeanFactory beans) {
        return new WorldConnector(environment, () -> TlsBeans.security(environment, beans), ConsoleRank.class);
    }
}

package dev.collectives.app.inspect;

import dev.collectives.internal.tooling.SetupChecks;
import java.nio.file.Path;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class VersionCommand {
    private final Environment environment;

    VersionCommand(Environment environment) {
        this.environment = environment;
    }

    @Command(
            name = "version",
            description = "Prints the versions of the library, its wire format, JUCX and UCX",
            help = "version [--json]")
    public String version(@Option(description = "Prints them as JSON") boolean json) {
        Path ucxHome = Binder.get(environment)
                .bind("collectives.ucx.home", String.class)
                .map(Path::of)
                .orElse(null);
        return SetupChecks.versions(ucxHome, json, System.err::println);
    }
}

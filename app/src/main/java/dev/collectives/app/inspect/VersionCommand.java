package dev.collectives.app.inspect;

import dev.collectives.internal.tooling.SetupChecks;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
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
        return SetupChecks.versions(
                path("collectives.ucx.home"), path("collectives.ucx.unpack-dir"), json, System.err::println);
    }

    private @Nullable Path path(String property) {
        return Binder.get(environment)
                .bind(property, String.class)
                .map(Path::of)
                .orElse(null);
    }
}

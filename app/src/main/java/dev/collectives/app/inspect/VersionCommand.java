package dev.collectives.app.inspect;

import dev.collectives.internal.inspect.VersionsReport;
import dev.collectives.internal.world.Versions;
import dev.collectives.ucx.UcxLibrary;
import dev.collectives.ucx.UcxSetupException;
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
        VersionsReport report = VersionsReport.of(Versions.withUcx(loadUcx()));
        return json ? report.json() : report.text();
    }

    /** Returns UCX's version, or null if UCX cannot be loaded. The other versions are printed either way. */
    private @Nullable String loadUcx() {
        try {
            UcxLibrary.load(Binder.get(environment)
                    .bind("collectives.ucx.home", String.class)
                    .map(Path::of)
                    .orElse(null));
            return UcxLibrary.version();
        } catch (UcxSetupException e) {
            System.err.println(e.getMessage());
            return null;
        }
    }
}

package dev.collectives.app.doctor;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.autoconfigure.CollectivesProperties;
import dev.collectives.internal.tooling.Check;
import dev.collectives.internal.tooling.TerminalText;
import dev.collectives.internal.tooling.starter.PropertyChecks;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class DoctorCommand {
    private final WorldConnector connector;
    private final Environment environment;
    private final BeanFactory beans;

    DoctorCommand(WorldConnector connector, Environment environment, BeanFactory beans) {
        this.beans = beans;
        this.connector = connector;
        this.environment = environment;
    }

    @Command(
            name = "doctor",
            description = "Checks the set-up of this host, or of every rank, and says how to mend it",
            help = "doctor" + WorldTarget.USAGE + " [--json]")
    public void doctor(
            @Option(description = "Checks on so many processes, once they are a world") @Nullable Integer ranks,
            @Option(description = WorldTarget.MEMBERS) @Nullable String members,
            @Option(description = "Prints the checks as JSON") boolean json,
            CommandContext context) {
        WorldTarget target = new WorldTarget(ranks, members);
        List<Examination> all = connector.isRunning(target) || ranks != null
                ? List.of(connector
                        .send(target, ConsoleRequest.job(DoctorJob.NAME, null))
                        .as(Examination[].class))
                : List.of(new Examination(
                        "this host", PropertyChecks.of(properties(), beans).run()));
        context.outputWriter()
                .println(
                        json
                                ? ConsoleReply.json(all).text()
                                : all.stream().map(DoctorCommand::text).collect(Collectors.joining("\n\n")));
        if (all.stream()
                .flatMap(one -> one.checks().stream())
                .anyMatch(check -> check.result() == Check.Result.FAILED)) {
            throw CommandException.failure("a check has failed");
        }
    }

    private CollectivesProperties properties() {
        try {
            return Binder.get(environment).bindOrCreate("collectives", CollectivesProperties.class);
        } catch (BindException e) {
            throw CommandException.failure(e.getName() + " has a value that cannot be read");
        }
    }

    private static String text(Examination examination) {
        List<List<String>> rows = new ArrayList<>();
        for (Check check : examination.checks()) {
            rows.add(List.of(check.name(), check.result().name().toLowerCase(Locale.ROOT), check.found()));
            if (!check.fix().isEmpty()) {
                rows.add(List.of("", "fix", check.fix()));
            }
        }
        return TerminalText.table(List.of(examination.process(), "", ""), rows);
    }
}

package dev.collectives.app.example;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import java.util.Map;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class ExampleCommand {
    @Command(
            name = "example",
            description = "Runs an example: logistic, sort, heat, elastic or rest",
            help = "example NAME [--ranks 3]")
    public void example(
            @Argument(index = 0, description = "one of logistic, sort, heat, elastic, rest") ExampleRank.Example name,
            @Option(description = "How many ranks", defaultValue = "3") int ranks)
            throws InterruptedException {
        boolean isElastic = name == ExampleRank.Example.ELASTIC;
        CommandException.requireRange("--ranks", ranks, isElastic ? 2 : 1, HeatStencil.SIDE);
        try (RankProcesses world = isElastic ? RankProcesses.withSpare(ranks) : new RankProcesses(ranks)) {
            RankLauncher.start(
                    name == ExampleRank.Example.REST ? ExampleRank.WithJobs.class : ExampleRank.class,
                    world,
                    JvmProfile.QUICK_START,
                    _ -> Map.of(),
                    _ -> name);
            world.await(status -> status == 0 || (isElastic && status == ElasticPrimes.KILLED))
                    .ifPresent(failure -> {
                        throw CommandException.failure(failure.describe());
                    });
        }
    }
}

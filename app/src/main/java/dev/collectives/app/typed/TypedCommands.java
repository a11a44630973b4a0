package dev.collectives.app.typed;

import static dev.collectives.app.cli.CommandException.wrongUsage;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandSource;
import dev.collectives.app.cli.ParsedOptions;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.internal.tooling.OperationInfo;
import dev.collectives.internal.tooling.TerminalText;
import dev.collectives.plan.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.stereotype.Component;

/** A command for each collective that has no layout. */
@Component
final class TypedCommands implements CommandSource {
    private final WorldConnector connector;

    TypedCommands(WorldConnector connector) {
        this.connector = connector;
    }

    @Override
    public List<Command> commands() {
        return Stream.of(Operation.values())
                .map(OperationInfo::new)
                .filter(info -> !info.hasLayout())
                .map(this::command)
                .toList();
    }

    private Command command(OperationInfo collective) {
        String name = collective.label().toLowerCase(Locale.ROOT);
        StringBuilder usage = new StringBuilder(name);
        List<CommandOption> options = new ArrayList<>();
        if (collective.operation() != Operation.BARRIER) {
            usage.append(" --values \"1,2;3,4\" [--type int|long|float|double]");
            options.add(option("values", String.class, "A list for each rank, with ; between them")
                    .required(true)
                    .build());
            options.add(option("type", NumberType.class, "By default long for whole numbers, and else double")
                    .build());
        }
        if (collective.reduces()) {
            usage.append(" [--op sum]");
            options.add(option(
                            "op",
                            NumberOperator.class,
                            "sum (the default), prod, min, max, avg, land, lor, lxor, band, bor or bxor")
                    .build());
        }
        if (collective.isRooted()) {
            usage.append(" [--root 0]");
            options.add(
                    option("root", int.class, "The root's rank (default: 0)").build());
        }
        options.addAll(WorldTarget.OPTIONS);
        options.add(option("json", boolean.class, "Prints the ranks' results as JSON")
                .build());
        Function<CommandContext, String> run = context -> run(collective, new ParsedOptions(context));
        return Command.builder()
                .name(name)
                .description("Calls " + collective.label() + ", and prints each rank's result")
                .help(usage + WorldTarget.USAGE + " [--json]")
                .options(options.toArray(CommandOption[]::new))
                .execute(run);
    }

    private String run(OperationInfo collective, ParsedOptions options) {
        TypedCall call = parse(collective, options);
        WorldTarget target = WorldTarget.of(options);
        boolean impliesSize = call.values().size() > 1 || collective.hasInput(false);
        int ranks =
                requireNonNullElse(target.ranks(), impliesSize ? call.values().size() : WorldConnector.DEFAULT_RANKS);
        if (!connector.isRunning(target)) {
            call.check(ranks);
        }
        List<List<String>> results = connector
                .withConsole(target, ranks, console -> console.send(ConsoleRequest.job(TypedCall.JOB, call)))
                .as(TypedCall.RankOutputs.class)
                .byRank();
        if (options.isOn("json")) {
            return ConsoleReply.json(Map.of(
                            "results",
                            results.stream()
                                    .map(texts -> texts.stream()
                                            .map(call.type()::parse)
                                            .toList())
                                    .toList()))
                    .text();
        }
        return TerminalText.table(
                List.of("rank", "result"),
                IntStream.range(0, results.size())
                        .mapToObj(rank -> List.of(
                                String.valueOf(rank),
                                results.get(rank).isEmpty() ? "-" : String.join(", ", results.get(rank))))
                        .toList());
    }

    private static TypedCall parse(OperationInfo collective, ParsedOptions options) {
        String text = options.get("values", String.class);
        List<List<String>> values = text == null
                ? List.of()
                : Stream.of(text.split(";", -1))
                        .map(list -> list.isBlank()
                                ? List.<String>of()
                                : Stream.of(list.split(",", -1))
                                        .map(String::strip)
                                        .toList())
                        .toList();
        List<String> all = values.stream().flatMap(List::stream).toList();
        NumberOperator operator = requireNonNullElse(options.get("op", NumberOperator.class), NumberOperator.SUM);
        NumberType type = requireNonNullElse(
                options.get("type", NumberType.class),
                operator != NumberOperator.AVG && all.stream().allMatch(value -> value.matches("[-+]?\\d+"))
                        ? NumberType.LONG
                        : NumberType.DOUBLE);
        String typeName = type.name().toLowerCase(Locale.ROOT);
        for (String value : all) {
            try {
                type.parse(value);
            } catch (NumberFormatException e) {
                throw wrongUsage(
                        "--values has '%s', which is no %s. Write it like \"1,2;3,4\"".formatted(value, typeName));
            }
        }
        if (!OperationInfo.isDefined(operator.op, type.type)) {
            throw wrongUsage("--op %s is not defined on %s. Give another --type"
                    .formatted(operator.name().toLowerCase(Locale.ROOT), typeName));
        }
        return new TypedCall(
                collective.operation(),
                operator,
                requireNonNullElse(options.get("root", Integer.class), 0),
                type,
                values);
    }

    private static CommandOption.Builder option(String name, Class<?> type, String description) {
        return CommandOption.with().longName(name).type(type).description(description);
    }
}

package dev.collectives.app.typed;

import static dev.collectives.app.cli.CommandException.wrongUsage;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandSource;
import dev.collectives.app.cli.Given;
import dev.collectives.app.connect.Target;
import dev.collectives.app.connect.Worlds;
import dev.collectives.app.console.Reply;
import dev.collectives.app.console.Request;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.inspect.Table;
import dev.collectives.internal.kernel.Arithmetic;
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
    private final Worlds worlds;

    TypedCommands(Worlds worlds) {
        this.worlds = worlds;
    }

    @Override
    public List<Command> commands() {
        return Stream.of(Collective.values())
                .filter(collective -> !collective.hasLayout() && !collective.isNeighborhood())
                .map(this::command)
                .toList();
    }

    private Command command(Collective collective) {
        String name = collective.label().toLowerCase(Locale.ROOT);
        StringBuilder usage = new StringBuilder(name);
        List<CommandOption> options = new ArrayList<>();
        if (collective != Collective.BARRIER) {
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
                            Operator.class,
                            "sum (the default), prod, min, max, avg, land, lor, lxor, band, bor or bxor")
                    .build());
        }
        if (collective.isRooted()) {
            usage.append(" [--root 0]");
            options.add(
                    option("root", int.class, "The root's rank (default: 0)").build());
        }
        options.addAll(Target.OPTIONS);
        options.add(option("json", boolean.class, "Prints the ranks' results as JSON")
                .build());
        Function<CommandContext, String> run = context -> run(collective, new Given(context));
        return Command.builder()
                .name(name)
                .description("Calls " + collective.label() + ", and prints each rank's result")
                .help(usage + Target.USAGE + " [--json]")
                .options(options.toArray(CommandOption[]::new))
                .execute(run);
    }

    private String run(Collective collective, Given given) {
        TypedCall call = parse(collective, given);
        Target target = Target.of(given);
        boolean tellsSize = call.values().size() > 1 || collective.input(false) != Collective.Part.NONE;
        int ranks = requireNonNullElse(target.ranks(), tellsSize ? call.values().size() : Worlds.USUAL_RANKS);
        if (!worlds.isLive(target)) {
            call.check(ranks);
        }
        List<List<String>> results = worlds.use(target, ranks, console -> console.ask(Request.job(TypedCall.JOB, call)))
                .as(TypedCall.Results.class)
                .byRank();
        if (given.isOn("json")) {
            return Reply.json(Map.of(
                            "results",
                            results.stream()
                                    .map(texts -> texts.stream()
                                            .map(call.type()::parse)
                                            .toList())
                                    .toList()))
                    .text();
        }
        Table table = new Table("rank", "result");
        IntStream.range(0, results.size())
                .forEach(rank ->
                        table.row(rank, results.get(rank).isEmpty() ? "-" : String.join(", ", results.get(rank))));
        return table.toString();
    }

    private static TypedCall parse(Collective collective, Given given) {
        String text = given.get("values", String.class);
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
        Operator operator = requireNonNullElse(given.get("op", Operator.class), Operator.SUM);
        NumberType type = requireNonNullElse(
                given.get("type", NumberType.class),
                operator != Operator.AVG && all.stream().allMatch(value -> value.matches("[-+]?\\d+"))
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
        if (Arithmetic.of(type.type, operator.op).isEmpty()) {
            throw wrongUsage("--op %s is not defined on %s. Give another --type"
                    .formatted(operator.name().toLowerCase(Locale.ROOT), typeName));
        }
        return new TypedCall(
                collective, operator, requireNonNullElse(given.get("root", Integer.class), 0), type, values);
    }

    private static CommandOption.Builder option(String name, Class<?> type, String description) {
        return CommandOption.with().longName(name).type(type).description(description);
    }
}

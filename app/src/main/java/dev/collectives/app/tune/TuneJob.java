package dev.collectives.app.tune;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleReply;

/** Measures a running world's costs. If the argument is true, it checks the world's choices of algorithm instead. */
public final class TuneJob implements CollectiveJob<Boolean, ConsoleReply> {
    public static final String NAME = "tune";

    @Override
    public ConsoleReply run(CollectiveTemplate world, Boolean check) throws InterruptedException {
        if (world.size() == 1) {
            return ConsoleReply.error(CommandException.failure("a world of one has nothing to measure"));
        }
        return check ? ConsoleReply.json(ChoiceCheck.allOf(world)) : ConsoleReply.of(Calibration.measure(world));
    }
}

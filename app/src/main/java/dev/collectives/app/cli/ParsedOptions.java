package dev.collectives.app.cli;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;

/**
 * Reads the validated options of a command that a {@link CommandSource} built, and that so has no method parameters.
 */
public record ParsedOptions(CommandContext context) {
    public <T> @Nullable T get(String name, Class<T> type) {
        CommandOption option = context.getOptionByLongName(name);
        return option == null
                ? null
                : ApplicationConversionService.getSharedInstance().convert(option.value(), type);
    }

    public boolean isGiven(String name) {
        return context.parsedInput().options().stream().anyMatch(option -> name.equals(option.longName()));
    }

    public boolean isOn(String flag) {
        return Boolean.TRUE.equals(get(flag, Boolean.class));
    }
}

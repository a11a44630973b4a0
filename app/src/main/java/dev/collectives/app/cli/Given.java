package dev.collectives.app.cli;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;

/** The options on a command line, for a command that has no method to take them. They have been checked. */
public record Given(CommandContext context) {
    public <T> @Nullable T get(String name, Class<T> type) {
        CommandOption option = context.getOptionByLongName(name);
        return option == null
                ? null
                : ApplicationConversionService.getSharedInstance().convert(option.value(), type);
    }

    public boolean isOn(String flag) {
        return Boolean.TRUE.equals(get(flag, Boolean.class));
    }
}

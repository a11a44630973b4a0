package dev.collectives.app.cli;

/** Ends a command with one line on standard error and an exit status. */
public final class CommandException extends RuntimeException {
    public static final int FAILED = 1;
    public static final int WRONG_USAGE = 2;

    private static final long serialVersionUID = 1;

    private final int status;

    public CommandException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** Returns the cause itself if it is one of these, or else a failure that names it. */
    public static CommandException of(Throwable cause) {
        return cause instanceof CommandException known ? known : failure(cause.toString());
    }

    public static CommandException failure(String message) {
        return new CommandException(FAILED, message);
    }

    public static CommandException wrongUsage(String message) {
        return new CommandException(WRONG_USAGE, message);
    }

    /** Throws a usage error unless the option's value is from {@code min} to {@code max}, inclusive. */
    public static void requireRange(String option, long value, long min, long max) {
        if (value < min || value > max) {
            throw wrongUsage("%s must be from %s to %s, but is %s".formatted(option, min, max, value));
        }
    }

    /** Returns what the user is shown. */
    public String line() {
        return "collectives: " + getMessage();
    }

    public int status() {
        return status;
    }
}

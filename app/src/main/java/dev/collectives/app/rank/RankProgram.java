package dev.collectives.app.rank;

import java.io.PrintWriter;

/**
 * The program that every rank of a command runs. It is a bean of the rank's own Spring Boot application, so its
 * constructor can take the {@link dev.collectives.CollectiveTemplate}. It must not be a {@code @Component}, or the
 * launching process would create it too.
 *
 * @param <T> the rank's task, which reaches it as JSON
 */
public interface RankProgram<T> {
    /** Prints results to {@code out}, and progress to standard error. */
    void run(T task, PrintWriter out) throws InterruptedException;
}

package dev.collectives.app.rank;

import java.io.PrintWriter;

/**
 * What every rank of a command runs. It is a bean of the rank's own Spring Boot application, so its constructor can ask
 * for the {@link dev.collectives.CollectiveTemplate}. It is no {@code @Component}, since the launching process is no rank.
 *
 * @param <T> a record of what the rank is to do, which reaches it as JSON
 */
public interface RankProgram<T> {
    /** Prints results to {@code out}, and progress to standard error. */
    void run(T task, PrintWriter out) throws InterruptedException;
}

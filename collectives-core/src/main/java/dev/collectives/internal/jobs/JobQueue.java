package dev.collectives.internal.jobs;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveJobs;
import dev.collectives.ObjectCodec;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.ArgumentBinder;
import dev.collectives.internal.wire.WireWriter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds the jobs that were submitted on this rank and have not begun. */
final class JobQueue implements CollectiveJobs {
    private final JobCatalog catalog;
    private final WorldSettings settings;
    private final Consumer<JobSubmission<?>> onSubmit;

    @GuardedBy("this")
    private final Deque<JobSubmission<?>> waiting = new ArrayDeque<>();

    /** The job that was taken and has no outcome yet. It is kept, so that no error can leave its future open. */
    @GuardedBy("this")
    private @Nullable JobSubmission<?> taken;

    @GuardedBy("this")
    private @Nullable RuntimeException closeCause;

    JobQueue(JobCatalog catalog, WorldSettings settings, Consumer<JobSubmission<?>> onSubmit) {
        this.catalog = catalog;
        this.settings = settings;
        this.onSubmit = onSubmit;
    }

    @Override
    public <R> CompletableFuture<R> submit(String name, @Nullable Object argument, Class<R> resultType) {
        if (!catalog.names().contains(ArgumentBinder.notNull(name, "name"))) {
            throw new IllegalArgumentException(
                    "There is no job '%s'. The jobs are %s".formatted(name, catalog.names()));
        }
        byte[] request = settings.limits()
                .requireFit(new WireWriter()
                        .text(name)
                        .bytes(encode(name, argument))
                        .toBytes());
        ObjectCodec results = codecFor(ArgumentBinder.notNull(resultType, "type"), "result", name);
        JobSubmission<R> submission = new JobSubmission<>(request, resultType, results, new CompletableFuture<>());
        add(submission);
        onSubmit.accept(submission);
        return submission.future();
    }

    synchronized int size() {
        return waiting.size();
    }

    /** Takes the next job and returns its request, or null if all waiting jobs have been cancelled. */
    synchronized byte @Nullable [] takeNext() {
        do {
            taken = waiting.poll();
        } while (taken != null && taken.future().isDone());
        return taken == null ? null : taken.request();
    }

    /** Gives the taken job its result, if the running job was submitted on this rank. */
    synchronized void succeedTaken(@Nullable Object result) {
        if (taken != null) {
            taken.succeed(result);
            taken = null;
        }
    }

    synchronized void failTaken(Throwable cause) {
        if (taken != null) {
            taken.fail(cause);
            taken = null;
        }
    }

    synchronized void failAll(RuntimeException cause) {
        waiting.forEach(submission -> submission.fail(cause));
        waiting.clear();
    }

    /** Fails the waiting jobs, and all that are submitted later. */
    synchronized void close(RuntimeException cause) {
        closeCause = requireNonNullElse(closeCause, cause);
        failAll(closeCause);
    }

    private synchronized void add(JobSubmission<?> submission) {
        if (closeCause instanceof IllegalStateException closed) {
            throw new IllegalStateException(closed.getMessage());
        }
        if (closeCause != null) {
            submission.fail(closeCause);
            return;
        }
        int limit = settings.limits().queuedJobs();
        if (waiting.size() >= limit && !waiting.removeIf(other -> other.future().isDone())) {
            throw new IllegalStateException(
                    "This rank has %d jobs waiting, which is all that collectives.limits.queued-jobs allows"
                            .formatted(limit));
        }
        waiting.add(submission);
    }

    /**
     * Encodes an argument. It also decodes it once, so that an argument of the wrong type fails at once and only on
     * this rank.
     */
    private byte[] encode(String name, @Nullable Object argument) {
        Type wanted = catalog.argumentType(name);
        Type raw = wanted instanceof ParameterizedType generic ? generic.getRawType() : wanted;
        try {
            byte[] bytes = codecFor(wanted, "argument", name)
                    .encode(
                            argument,
                            argument == null || (raw instanceof Class<?> type && type.isInstance(argument))
                                    ? wanted
                                    : argument.getClass());
            settings.codec().decode(bytes, wanted);
            return bytes;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "The job '%s' takes a %s: %s".formatted(name, wanted.getTypeName(), e.getMessage()), e);
        }
    }

    private ObjectCodec codecFor(Type wanted, String role, String name) {
        return new JobValueCodec(settings.codec(), wanted, "The " + role + " of job '" + name + "'");
    }
}

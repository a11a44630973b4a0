package dev.collectives.internal.jobs;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTimeoutException;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.config.Grouping;
import dev.collectives.internal.group.CountExchange;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.group.GroupFactory;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.WireReader;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the jobs of one epoch, one job per round.
 *
 * <p>A round starts with an allgather in which each rank says whether it has a job waiting. Those ranks take turns, and
 * the one whose turn it is broadcasts the job's name and argument. Each rank keeps its own queue, so there is no leader
 * whose loss would lose all jobs. After a round without a job the ranks go idle, until one of them gets a job and sends
 * a wakeup.
 *
 * <p>A job that throws aborts its group, to release the other ranks. The rounds therefore use a separate control group,
 * which jobs never see.
 */
final class JobScheduler {
    private static final byte[] NOTHING = {};
    private static final int HAS_JOBS = 1;
    private static final int NEEDS_GROUP = 2;

    private final Group controlGroup;
    private final JobWakeup wakeup;
    private final JobQueue queue;
    private final JobCatalog catalog;
    private final long timeoutNanos;
    private final long timeoutAfterFailureNanos;
    private @Nullable Group jobGroup;
    private boolean jobGroupUsable;
    private boolean idle = true;
    private volatile long round;
    private int lastSubmitter = -1;

    JobScheduler(Group controlGroup, JobWakeup wakeup, JobQueue queue, JobCatalog catalog) {
        this.controlGroup = controlGroup;
        this.wakeup = wakeup;
        this.queue = queue;
        this.catalog = catalog;
        Timeouts timeouts = controlGroup.settings().timeouts();
        timeoutNanos = DefaultCollectiveTemplate.nanos(timeouts.call());
        timeoutAfterFailureNanos =
                DefaultCollectiveTemplate.nanos(timeouts.call().plus(timeouts.join()));
    }

    boolean isDue() {
        return !idle || queue.size() > 0 || wakeup.wasSignalled(round);
    }

    /** Runs one round. Throws if no more rounds can run in this epoch. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
    void runRound() {
        if (idle) {
            wakeup.signal(round);
        }
        int size = controlGroup.members().size();
        int[] states = new int[size];
        int[] own = {(queue.size() > 0 ? HAS_JOBS : 0) | (jobGroupUsable ? 0 : NEEDS_GROUP)};
        // After a job has failed, another rank may stay in that job's code. A recovery would break the application's
        // own calls, so at first only the queued jobs time out, and that rank has as long as a replacement would have.
        if (!jobGroupUsable) {
            failQueueIfStalled(round);
        }
        try {
            controlGroup.allGather(
                    "the choice of a job",
                    TypedBuffer.of(own),
                    TypedBuffer.of(states),
                    jobGroupUsable ? timeoutNanos : timeoutAfterFailureNanos);
        } finally {
            round++;
        }
        OptionalInt submitter = IntStream.rangeClosed(1, size)
                .map(step -> (lastSubmitter + step) % size)
                .filter(rank -> (states[rank] & HAS_JOBS) != 0)
                .findFirst();
        idle = submitter.isEmpty();
        if (!idle) {
            lastSubmitter = submitter.getAsInt();
            if (IntStream.of(states).anyMatch(state -> (state & NEEDS_GROUP) != 0)) {
                replaceJobGroup();
            }
            runFrom(lastSubmitter);
        }
    }

    private void failQueueIfStalled(long begun) {
        String why = jobGroup == null
                ? "Some rank has not begun to run jobs"
                : "Some rank is still in a job that has failed. The flight recorder names it";
        Deadlines.watch(controlGroup.settings().ticker(), timeoutNanos, () -> round == begun, () -> {
            queue.failAll(new CollectiveTimeoutException(why, List.of()));
            failQueueIfStalled(begun);
        });
    }

    private void replaceJobGroup() {
        if (jobGroup != null) {
            jobGroup.engine().runLocked(jobGroup.state()::close);
        }
        jobGroup = new GroupFactory(controlGroup, timeoutNanos).named("jobs", new Grouping(Grouping.By.COLOR, 0));
        jobGroupUsable = true;
    }

    private void runFrom(int submitter) {
        byte[] own = submitter == controlGroup.members().rank() ? queue.takeNext() : null;
        byte[] bytes = new CountExchange(controlGroup, timeoutNanos)
                .broadcast("a job's argument", own == null ? NOTHING : own, submitter);
        if (bytes.length > 0) {
            run(new WireReader(bytes));
        }
    }

    private void run(WireReader job) {
        Group group = requireNonNull(jobGroup);
        String name = job.text();
        group.engine().runLocked(() -> group.state().setJob(name));
        try {
            if (!catalog.names().contains(name)) {
                throw new IllegalArgumentException("There is no job '" + name + "'");
            }
            Object argument = group.settings().codec().decode(job.bytes(), catalog.argumentType(name));
            Object result = catalog.job(name).run(new DefaultCollectiveTemplate(() -> group, timeoutNanos), argument);
            // Clear an interrupt that the job has left behind, so that it does not fail the next call.
            Thread.interrupted();
            group.barrier("the end of job '" + name + "'", timeoutNanos);
            group.engine().runLocked(() -> group.state().setJob(null));
            queue.succeedTaken(result);
        } catch (Throwable thrown) {
            Thread.interrupted();
            jobGroupUsable = false;
            queue.failTaken(group.abortAndAgree(thrown));
        }
    }
}

package dev.collectives.internal.jobs;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.recovery.Epoch;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Runs a process's jobs on a thread of its own, and recovers the world when it has lost a rank. */
public final class JobService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CollectiveJobs.class);

    private final Supplier<Recovery> formed;
    private final JobCatalog catalog;
    private final Ticker ticker;
    private final long joinTimeoutNanos;
    private final JobQueue queue;
    private final Semaphore wakeups = new Semaphore(0);
    private final Thread thread = LibraryThreads.unstarted("collectives-jobs", this::run);

    private volatile boolean isRank;
    private volatile boolean closed;

    /** The epoch whose jobs have begun. Its rounds cannot begin again, since the other ranks have counted them. */
    private long servedEpoch;

    /** Why the jobs of that epoch have ended, until the job that was running has been told. */
    private @Nullable Throwable schedulerError;

    public JobService(Supplier<Recovery> formed, WorldSettings settings, JobCatalog catalog) {
        this.formed = formed;
        this.catalog = catalog;
        ticker = settings.ticker();
        joinTimeoutNanos = DefaultCollectiveTemplate.nanos(settings.timeouts().join());
        queue = new JobQueue(catalog, settings, this::submitted);
    }

    public void start() {
        if (!catalog.names().isEmpty()) {
            thread.start();
        }
    }

    public CollectiveJobs jobs() {
        return queue;
    }

    public int queued() {
        return queue.size();
    }

    /** Makes the job thread check the world and the queue again. It does not block. */
    public void wake() {
        wakeups.release();
    }

    /**
     * Implements the application's {@code recover()}. If this service has already recovered the world, and the
     * application has made no call in the new epoch, that recovery counts as this one.
     */
    public void recover() {
        Recovery recovery = formed.get();
        if (catalog.names().isEmpty()) {
            recovery.recover(Purpose.RECOVER);
            return;
        }
        Epoch seen = recovery.current();
        CollectiveException earlier = recovery.lastFailure();
        // The job thread holds the lock for as long as it waits for replacements, so its failure counts as this one's.
        recovery.awaitLock(() -> throwIfFailedSince(earlier, recovery));
        try {
            Epoch now = recovery.current();
            boolean done = recovery.takeRecoveredInBackground()
                    && (now.number() > seen.number() || recovery.isUnusedByTemplates())
                    && now.world().state().failure() == null
                    && now.gone().isEmpty();
            if (!done) {
                recoverWorld(now, recovery, false);
            }
            recovery.releaseTemplates();
        } finally {
            recovery.recoveryLock.unlock();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static void throwIfFailedSince(@Nullable CollectiveException earlier, Recovery recovery) {
        CollectiveException failure = recovery.lastFailure();
        if (failure != null && failure != earlier) {
            throw failure;
        }
    }

    /**
     * Recovers the world. It first aborts the control group, which wakes the job threads of ranks that have not noticed
     * the loss.
     */
    private static void recoverWorld(Epoch old, Recovery recovery, boolean inBackground) {
        Group controlGroup = old.jobControlGroup();
        if (controlGroup != null) {
            controlGroup.engine().runLocked(() -> controlGroup.state().abort("has begun a recovery", null));
        }
        if (inBackground) {
            recovery.retire(old);
        } else {
            old.world().engine().runLocked(old.world().state()::reinstate);
        }
        recovery.recover(Purpose.RECOVER);
    }

    /** Fails the queued jobs, and interrupts the running one. */
    @Override
    public void close() {
        closed = true;
        queue.close(new IllegalStateException("The application has closed"));
        try {
            // Interrupt repeatedly, because a job may swallow an interrupt.
            for (Deadline deadline = Deadline.forClosing(Timeouts.JOB_STOP, ticker);
                    thread.isAlive() && !deadline.hasPassed();
                    thread.join(Timeouts.JOB_RETRY)) {
                thread.interrupt();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Wakes the job thread. A spare may wait for ever to become a rank, so a job submitted there gets the join timeout.
     */
    private void submitted(JobSubmission<?> submission) {
        wake();
        Deadlines.watch(
                ticker,
                joinTimeoutNanos,
                () -> !isRank && !submission.future().isDone(),
                () -> submission.fail(new CollectiveTimeoutException(
                        "This process has not become a rank within collectives.cluster.join-timeout", List.of())));
    }

    private void run() {
        try {
            LibraryThreads.repeat(() -> !closed, this::serve);
        } finally {
            queue.close(new IllegalStateException("The application has closed"));
        }
    }

    private void serve() {
        try {
            Recovery recovery = formed.get();
            isRank = true;
            if (recovery.current().world().engine().isClosing()) {
                closed = true;
            } else {
                serveEpoch(recovery.current(), recovery);
            }
        } catch (CollectiveException e) {
            queue.close(e);
            closed = true;
        } catch (InterruptedException e) {
            LOG.debug("The job thread was interrupted", e);
        }
    }

    /** After an error this is called again, and goes on where it stopped. */
    private void serveEpoch(Epoch epoch, Recovery recovery) throws InterruptedException {
        failRunningJob();
        if (!epoch.ranksWithoutJobs().isEmpty()) {
            queue.failAll(new CollectiveException(
                    "Ranks " + epoch.ranksWithoutJobs()
                            + " run no jobs. Each rank needs the starter and a CollectiveJob, in a release that has jobs",
                    epoch.ranksWithoutJobs()));
            awaitWakeup(Timeouts.JOB_RETRY);
        } else if (epoch.number() != servedEpoch) {
            servedEpoch = epoch.number();
            runJobs(epoch);
        } else {
            recoverFrom(epoch, recovery);
        }
    }

    /** Runs jobs until this epoch is broken or closed. */
    private void runJobs(Epoch epoch) {
        Group controlGroup = epoch.jobControlGroup();
        if (controlGroup == null) {
            return;
        }
        try {
            JobScheduler scheduler = new JobScheduler(
                    controlGroup, JobWakeup.register(controlGroup.state(), this::wake), queue, catalog);
            while (!closed
                    && controlGroup.state().failure() == null
                    && !controlGroup.state().isClosed()
                    && epoch.gone().isEmpty()) {
                if (scheduler.isDue()) {
                    scheduler.runRound();
                } else {
                    awaitWakeup(Duration.ofDays(1));
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            schedulerError = e;
            failRunningJob();
            LOG.debug("The jobs of epoch {} have ended", epoch.number(), e);
        }
    }

    private void failRunningJob() {
        if (schedulerError != null) {
            queue.failTaken(schedulerError);
            schedulerError = null;
        }
    }

    /** Retries a recovery until a new epoch has begun. Throws if this rank is excluded permanently. */
    private void recoverFrom(Epoch broken, Recovery recovery) throws InterruptedException {
        long start = ticker.nanos();
        while (!closed
                && recovery.current().number() == broken.number()
                && !broken.world().engine().isClosing()) {
            if (!recovery.recoveryLock.tryLock(Timeouts.JOB_RETRY.toNanos(), TimeUnit.NANOSECONDS)) {
                continue;
            }
            try {
                if (recovery.current().number() == broken.number() && !recovery.isElasticJobRunning()) {
                    recoverWorld(broken, recovery, true);
                    recovery.markRecoveredInBackground();
                    return;
                }
                if (ticker.nanos() - start > joinTimeoutNanos
                        && recovery.current().number() == broken.number()) {
                    queue.failAll(new CollectiveTimeoutException(
                            "The jobs need a recovery, which is left to the running ElasticRunner", List.of()));
                }
            } catch (PeerFailedException e) {
                throw e;
            } catch (CollectiveException e) {
                LOG.atLevel(closed ? Level.DEBUG : Level.WARN)
                        .log("The queued jobs fail, and the recovery is tried again. {}", e.getMessage());
                queue.failAll(e);
            } catch (IllegalStateException e) {
                LOG.debug("Another thread is still in a call on the world", e);
            } finally {
                recovery.recoveryLock.unlock();
            }
            Thread.sleep(Timeouts.JOB_RETRY);
        }
    }

    private void awaitWakeup(Duration timeout) throws InterruptedException {
        if (wakeups.tryAcquire(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            wakeups.drainPermits();
        }
    }
}

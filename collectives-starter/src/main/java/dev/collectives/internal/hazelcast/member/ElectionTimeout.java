package dev.collectives.internal.hazelcast.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.core.LifecycleListener;
import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.internal.cluster.impl.operations.JoinMastershipClaimOp;
import com.hazelcast.spi.impl.operationservice.impl.Invocation;
import com.hazelcast.spi.impl.operationservice.impl.OperationServiceImpl;
import dev.collectives.internal.concurrent.LibraryThreads;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shortens Hazelcast's wait for votes, which is fixed at ten seconds.
 *
 * <p>A member that has not joined in time asks the others to elect it, and sends no join request until all have voted.
 * A restarted member can lose such a request: when the others drop its predecessor they close every connection to that
 * address, and it may notice that only a second later. This class fails a request that is not answered in time, so the join goes on.
 */
final class ElectionTimeout implements HazelcastInstanceAware, LifecycleListener {
    private static final Logger log = LoggerFactory.getLogger(ElectionTimeout.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(250);

    private @Nullable HazelcastInstance instance;
    private volatile boolean joining;

    @Override
    public void setHazelcastInstance(HazelcastInstance hazelcast) {
        instance = hazelcast;
    }

    @Override
    public void stateChanged(LifecycleEvent event) {
        joining = event.getState() == LifecycleState.STARTING;
        if (joining) {
            LibraryThreads.poll(CHECK_INTERVAL.toNanos(), () -> !joining || !rejectLateVotes());
        }
    }

    /** Returns false if this version of Hazelcast has other internals. Its own timeout then applies. */
    private boolean rejectLateVotes() {
        try {
            OperationServiceImpl operations = ((HazelcastInstanceImpl) requireNonNull(instance))
                    .node
                    .getNodeEngine()
                    .getOperationService();
            for (Invocation<?> request : operations.getInvocationRegistry()) {
                if (request.op instanceof JoinMastershipClaimOp
                        && System.nanoTime() - request.firstInvocationTimeNanos > TIMEOUT.toNanos()) {
                    request.sendResponse(
                            request.op, new HazelcastException(request.getTargetAddress() + " has not voted in time"));
                }
            }
            return true;
        } catch (LinkageError | ClassCastException e) {
            log.debug("Cannot shorten the elections of this version of Hazelcast", e);
            return false;
        }
    }
}

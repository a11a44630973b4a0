package dev.collectives.internal.hazelcast.rendezvous;

import com.hazelcast.cluster.MembershipAdapter;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.core.HazelcastInstance;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs callbacks whenever the Hazelcast cluster loses a member. */
final class MemberRemovedListener extends MembershipAdapter {
    private static final Logger log = LoggerFactory.getLogger(MemberRemovedListener.class);

    private final List<Runnable> callbacks = new CopyOnWriteArrayList<>();

    void add(Runnable callback) {
        callbacks.add(callback);
    }

    /** Returns the action that stops listening. */
    Runnable listenTo(HazelcastInstance hazelcast) {
        UUID registration = hazelcast.getCluster().addMembershipListener(this);
        return () -> {
            try {
                hazelcast.getCluster().removeMembershipListener(registration);
            } catch (RuntimeException e) {
                log.debug("Hazelcast has stopped, and its listeners with it", e);
            }
        };
    }

    @Override
    public void memberRemoved(MembershipEvent event) {
        callbacks.forEach(Runnable::run);
    }
}

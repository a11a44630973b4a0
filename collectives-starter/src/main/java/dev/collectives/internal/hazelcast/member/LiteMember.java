package dev.collectives.internal.hazelcast.member;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.config.JoinSettings;
import java.time.Duration;

/** Starts a member that stores no data, so that a tool can read a running world's map and leave without harm. */
public final class LiteMember {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(2);

    private final JoinSettings join;
    private final MemberSettings settings;
    private final SeedAddresses seeds;

    public LiteMember(JoinSettings join, MemberSettings settings) {
        this.join = join;
        this.settings = settings;
        seeds = new SeedAddresses(settings, 1);
    }

    public boolean anySeedAnswers() throws InterruptedException {
        return MemberProbe.probe(seeds.addresses(), settings.address(), _ -> PROBE_TIMEOUT)
                .containsValue(MemberProbe.ProbeResult.MEMBER);
    }

    /** Blocks until the member has joined a cluster. The caller terminates it. */
    public HazelcastInstance start() {
        MemberLogBridge.silenceStaticLoggers();
        return Hazelcast.newHazelcastInstance(
                MemberConfig.of(join, settings, new MemberDiscoveryService(seeds, 1, join.ticker()))
                        .setLiteMember(true));
    }
}

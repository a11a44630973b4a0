package dev.collectives.process;

import static dev.collectives.process.ConfinedRank.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The containers of a pod share the IPC and network namespaces, but not their pids, users or mounts. */
@Tag("slow")
class ContainersTest {
    private static final String[] AS_PID_1 = {"unshare", "--pid", "--fork", "--mount-proc"};
    private static final String[] IN_A_SHELL_AS_PID_301 = {
        "sh", "-c", "echo 300 >/proc/sys/kernel/ns_last_pid && \"$@\"; exit", "sh"
    };

    private final int port = RankJvm.freePort();

    @BeforeAll
    static void needsRoot() throws Exception {
        String probe = "unshare --pid --fork --mount-proc sh -c 'echo 300 >/proc/sys/kernel/ns_last_pid' && "
                + String.join(" ", asUser(1)) + " true";
        boolean supported = new ProcessBuilder("sh", "-c", probe).start().waitFor() == 0;
        assumeTrue(supported || System.getenv("CI") != null, "This needs root, unshare and setpriv");
    }

    @ParameterizedTest
    @ValueSource(strings = {"address", "socket"})
    void ranksThatCannotSeeEachOthersPidShareMemoryAndFindADeath(String connect) throws Exception {
        try (RankJvm first = rank(0, connect).prefix(AS_PID_1).start();
                RankJvm second = rank(1, connect)
                        .prefix(AS_PID_1)
                        .prefix(IN_A_SHELL_AS_PID_301)
                        .start()) {
            assertThat(ask("join", first, second)).containsOnly("ok");
            assertThat(ask("sum", first, second)).containsOnly("ok");
            assertThat(ask("links", first, second)).containsOnly("[shared memory]");
            assertThat(ask("warnings", first, second)).containsOnly("[]");

            second.kill();

            assertThat(ask("sum", first).getFirst())
                    .contains("PeerFailedException")
                    .doesNotContain("silent");
        }
    }

    @Test
    void ranksThatAreBothPid1NeedNoNetwork() throws Exception {
        try (RankJvm first = rank(0, "address").prefix(AS_PID_1).start();
                RankJvm second = rank(1, "address").prefix(AS_PID_1).start()) {
            ask("set collectives.ucx.transports sm", first, second);

            assertThat(ask("join", first, second)).containsOnly("ok");
            assertThat(ask("sum", first, second)).containsOnly("ok");
        }
    }

    /** Root can map the other's memory, but not the other way round. */
    @ParameterizedTest
    @ValueSource(ints = {0, 10_002})
    void differentUsersWorkOverTcpAndSayWhy(int user) throws Exception {
        try (RankJvm first = rank(0, "address")
                        .prefix(AS_PID_1)
                        .prefix(asUser(10_001))
                        .start();
                RankJvm second =
                        rank(1, "address").prefix(AS_PID_1).prefix(asUser(user)).start()) {
            assertThat(ask("join", first, second)).containsOnly("ok");
            assertThat(ask("sum", first, second)).containsOnly("ok");

            assertThat(ask("warnings", first, second))
                    .allSatisfy(warnings -> assertThat(warnings).contains("over TCP", "different users"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm,tcp", "sysv"})
    void differentUsersOfOneGroupShareMemory(String transports) throws Exception {
        try (RankJvm first = rank(0, "address").prefix(asUser(10_001, 10_000)).start();
                RankJvm second =
                        rank(1, "address").prefix(asUser(10_002, 10_000)).start()) {
            ask("set collectives.ucx.transports " + transports, first, second);

            assertThat(ask("join", first, second)).containsOnly("ok");
            assertThat(ask("sum", first, second)).containsOnly("ok");
            assertThat(ask("links", first, second)).containsOnly("[shared memory]");
        }
    }

    @Test
    void differentUsersWithoutANetworkAreToldWhatToSet() throws Exception {
        try (RankJvm first = rank(0, "address").prefix(asUser(10_001)).start();
                RankJvm second = rank(1, "address").prefix(asUser(10_002)).start()) {
            ask("set collectives.ucx.transports sm", first, second);

            assertThat(ask("join", first, second))
                    .allSatisfy(
                            failure -> assertThat(failure).contains("different users", "collectives.ucx.transports"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"noexec", "ro", "size=4k"})
    void theAdviceForAnUnusableTemporaryFolderWorks(String option, @TempDir Path tmp, @TempDir Path other)
            throws Exception {
        String mount = "mount -t tmpfs -o %s tmpfs %s && exec \"$@\"".formatted(option, tmp);
        try (RankJvm first = rank(0, "address").start();
                RankJvm second = rank(1, "address")
                        .prefix("unshare", "--mount", "sh", "-c", mount, "sh")
                        .property("java.io.tmpdir", tmp)
                        .start()) {
            assertThat(ask("join", first, second).getLast())
                    .contains(tmp.toString(), "collectives.ucx.unpack-dir")
                    .doesNotContain("collectives.ucx.home");

            ask("set collectives.ucx.unpack-dir " + other.resolve("new/folder"), second);

            assertThat(ask("join", first, second)).containsOnly("ok");
            assertThat(ask("sum", first, second)).containsOnly("ok");
        }
    }

    private RankJvm.Builder rank(int rank, String connect) {
        return RankJvm.of(ConfinedRank.class).rank(rank, 2, port).property("collectives.ucx.connect", connect);
    }

    private static String[] asUser(int id) {
        return asUser(id, id);
    }

    /** The user may read all files, because the class path can lie in root's home. */
    private static String[] asUser(int id, int group) {
        return new String[] {
            "setpriv",
            "--reuid=" + id,
            "--regid=" + group,
            "--clear-groups",
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search"
        };
    }
}

package dev.collectives.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Two hosts, each a network and an IPC namespace, with a cable between them. It needs root, iproute2 and nftables. */
final class TwoHosts implements AutoCloseable {
    private final String prefix = "collectives-" + UUID.randomUUID().toString().substring(0, 8) + "-";

    /** Each holds a host's IPC namespace, until its input ends. */
    private final List<Process> holders = new ArrayList<>();

    TwoHosts() throws Exception {
        this(true);
    }

    /** Without {@code bothIsolated}, the first host is in the IPC namespace of these tests. */
    TwoHosts(boolean bothIsolated) throws Exception {
        boolean able = Run.toEnd(Commands.plain("sh", "-c", "unshare --net nft list ruleset && ip -V"))
                        .status()
                == 0;
        assumeTrue(able || System.getenv("CI") != null, "This needs root, iproute2 and nftables");
        for (int host = 0; host < 2; host++) {
            run("ip netns add " + prefix + host);
            on(host, "ip link set lo up");
            holders.add(
                    new ProcessBuilder("unshare", host == 0 && !bothIsolated ? "--" : "--ipc", "sh", "-c", "echo; cat")
                            .start());
            assertThat(holders.getLast().inputReader().readLine()).isEmpty();
        }
        addCable("cable", 0);
    }

    void addCable(String name, int network) throws Exception {
        run("ip -n %s0 link add %s type veth peer name %s netns %s1".formatted(prefix, name, name, prefix));
        for (int host = 0; host < 2; host++) {
            on(
                    host,
                    "ip address add 10.77.%d.%d/24 dev %s && ip link set %s up"
                            .formatted(network, host + 1, name, name));
        }
    }

    /** In both directions. */
    long bytesSent(String cable) throws Exception {
        return on(0, "cat /sys/class/net/" + cable + "/statistics/?x_bytes")
                .lines()
                .mapToLong(Long::parseLong)
                .sum();
    }

    static String address(int host) {
        return "10.77.0." + (host + 1);
    }

    /** Starts a process that lists the first few ports of both hosts as members. */
    Member start(Job job, int host, String... properties) throws IOException {
        return start(job, host, job.command(properties));
    }

    Member start(Job job, int host, ProcessBuilder command) throws IOException {
        String members = IntStream.range(0, 2)
                .boxed()
                .flatMap(other -> IntStream.range(5701, 5708).mapToObj(port -> address(other) + ":" + port))
                .collect(joining(","));

        command.command().removeIf(argument -> argument.startsWith("--collectives.cluster.port="));
        command.command()
                .addAll(
                        0,
                        List.of(
                                "ip",
                                "netns",
                                "exec",
                                prefix + host,
                                "nsenter",
                                "--ipc",
                                "--target",
                                String.valueOf(holders.get(host).pid())));
        return job.start(Commands.with(
                command,
                "--collectives.cluster.bind-address=" + address(host),
                "--collectives.cluster.members=" + members));
    }

    void cut() throws Exception {
        for (int host = 0; host < 2; host++) {
            on(
                    host,
                    "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; }; add rule inet cut in iif cable drop'");
        }
    }

    void mend() throws Exception {
        for (int host = 0; host < 2; host++) {
            on(host, "nft delete table inet cut");
        }
    }

    String on(int host, String script) throws Exception {
        return Run.toEnd(Commands.plain("ip", "netns", "exec", prefix + host, "sh", "-c", script))
                .succeeded()
                .out();
    }

    @Override
    public void close() throws IOException {
        for (Process holder : holders) {
            holder.getOutputStream().close();
        }
        new ProcessBuilder("sh", "-c", "ip netns delete %s0; ip netns delete %s1".formatted(prefix, prefix))
                .start()
                .onExit()
                .join();
    }

    private static void run(String script) throws Exception {
        Run.toEnd(Commands.plain("sh", "-c", script)).succeeded();
    }
}

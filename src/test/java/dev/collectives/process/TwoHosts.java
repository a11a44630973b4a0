package dev.collectives.process;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Two hosts that are connected by a veth pair, which the tests call a cable. */
final class TwoHosts implements AutoCloseable {
    /** The property by which ranks meet without Hazelcast. Each needs a number, and rank 0 must be on host 0. */
    static final String COORDINATOR = "collectives.cluster.coordinator=" + address(0) + ":5700";

    private final List<Host> hosts;

    TwoHosts() throws Exception {
        this(true);
    }

    /** Without {@code bothIsolated}, the first host is in the IPC namespace of these tests. */
    TwoHosts(boolean bothIsolated) throws Exception {
        hosts = List.of(new Host("zero", bothIsolated), new Host("one", true));
        addCable("cable", 0);
    }

    void addCable(String name, int network) throws Exception {
        hosts.getFirst().connect(name, hosts.getLast(), name);
        for (int host = 0; host < 2; host++) {
            on(
                    host,
                    "ip address add 10.77.%d.%d/24 dev %s && ip link set %s up"
                            .formatted(network, host + 1, name, name));
        }
    }

    /** Returns the bytes that the cable has carried, in both directions together. */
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
    RankProcess start(Job job, int host, String... properties) throws IOException {
        return start(job, host, job.command(properties));
    }

    RankProcess start(Job job, int host, ProcessBuilder command) throws IOException {
        String members = IntStream.range(0, 2)
                .boxed()
                .flatMap(other -> IntStream.range(5701, 5708).mapToObj(port -> address(other) + ":" + port))
                .collect(joining(","));

        command.command().removeIf(argument -> argument.startsWith("--collectives.cluster.port="));
        hosts.get(host).enter(command);
        return job.start(Commands.with(
                command,
                "--collectives.cluster.bind-address=" + address(host),
                "--collectives.cluster.members=" + members));
    }

    void partition() throws Exception {
        for (int host = 0; host < 2; host++) {
            on(
                    host,
                    "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; }; add rule inet cut in iif cable drop'");
        }
    }

    void reconnect() throws Exception {
        for (int host = 0; host < 2; host++) {
            on(host, "nft delete table inet cut");
        }
    }

    String on(int host, String script) throws Exception {
        return hosts.get(host).run(script);
    }

    @Override
    public void close() throws IOException {
        for (Host host : hosts) {
            host.close();
        }
    }
}

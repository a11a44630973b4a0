package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A host made of Linux namespaces. Its network reaches only the hosts that a test connects it to. It needs root,
 * iproute2 and nftables.
 */
final class Host implements AutoCloseable {
    /** Keeps the namespaces alive until its input closes, so that none outlives the test JVM. */
    private final Process namespaceHolder;

    /** Creates a host. Unless it is {@code isolated}, it shares the IPC namespace of the test JVM. */
    Host(String name, boolean isolated) throws Exception {
        boolean supported = Run.toEnd(Commands.plain("sh", "-c", "unshare --net nft list ruleset && ip -V"))
                        .status()
                == 0;
        assumeTrue(supported || System.getenv("CI") != null, "This needs root, iproute2 and nftables");
        // The host mounts its own /sys, because UCX looks for network devices there.
        String setUp =
                "mount -t sysfs sysfs /sys && ip link set lo up && echo $0 >/proc/sys/kernel/hostname && echo && cat";
        namespaceHolder = new ProcessBuilder(
                        "unshare", "--net", "--mount", "--uts", isolated ? "--ipc" : "--", "sh", "-c", setUp, name)
                .redirectErrorStream(true)
                .start();
        assertThat(namespaceHolder.inputReader().readLine()).isEmpty();
    }

    /** Connects the two hosts with a veth pair, whose interfaces get these names. */
    void connect(String here, Host other, String there) throws Exception {
        run("ip link add %s type veth peer name %s netns %d".formatted(here, there, other.namespaceHolder.pid()));
    }

    /** Makes the command run on this host. */
    ProcessBuilder enter(ProcessBuilder command) {
        Path folder =
                (command.directory() == null ? Path.of("") : command.directory().toPath()).toAbsolutePath();
        command.command()
                .addAll(
                        0,
                        List.of(
                                "nsenter",
                                "--net",
                                "--mount",
                                "--uts",
                                "--ipc",
                                "--target=" + namespaceHolder.pid(),
                                "env",
                                "--chdir=" + folder));
        return command;
    }

    String run(String script) throws Exception {
        return Run.toEnd(enter(Commands.plain("bash", "-c", script)))
                .succeeded()
                .out();
    }

    @Override
    public void close() throws IOException {
        namespaceHolder.getOutputStream().close();
    }
}

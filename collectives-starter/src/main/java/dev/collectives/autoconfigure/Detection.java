package dev.collectives.autoconfigure;

import static java.util.Objects.requireNonNullElseGet;

import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import dev.collectives.internal.topology.Placement;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills in what a launcher's variables say of the world, wherever the user has set nothing. Throws {@link InvalidPropertyException}. */
final class Detection {
    /** An MPI launcher inside a Slurm job leaves its daemon's Slurm variables to the ranks, so it comes first. */
    private static final List<Launcher> LAUNCHERS = List.of(
            new Launcher("OMPI_COMM_WORLD_RANK", List.of("OMPI_COMM_WORLD_SIZE"), List.of("PMIX_NAMESPACE")),
            new Launcher("PMI_RANK", List.of("PMI_SIZE"), List.of("PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID")),
            new Launcher("SLURM_PROCID", List.of("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"), List.of("SLURM_JOB_ID")));

    private static final Pattern POD = Pattern.compile(".+-(\\d{1,9})");
    private static final Cluster DEFAULTS = new Cluster();

    private final Cluster cluster;
    private final Function<String, @Nullable String> variables;

    private record Launcher(String rank, List<String> size, List<String> job) {
        /** Under an MPI launcher, the step is that of its daemons, which only some of the ranks inherit. */
        List<String> ofStepOrJob(String step, String... job) {
            return Stream.concat(Stream.of(step).filter(_ -> rank.equals("SLURM_PROCID")), Stream.of(job))
                    .toList();
        }
    }

    private Detection(Cluster cluster, Function<String, @Nullable String> variables) {
        this.cluster = cluster;
        this.variables = variables;
    }

    static void complete(Cluster cluster, Function<String, @Nullable String> variables) {
        if (cluster.isDetect()) {
            Detection detection = new Detection(cluster, variables);
            LAUNCHERS.stream()
                    .filter(launcher -> detection.text(List.of(launcher.rank)).isPresent())
                    .findFirst()
                    .ifPresentOrElse(detection::fromLauncher, detection::fromPodName);
        }
    }

    private void fromLauncher(Launcher launcher) {
        cluster.setRank(requireNonNullElseGet(cluster.getRank(), () -> number(List.of(launcher.rank))));
        int size = requireNonNullElseGet(cluster.getSize(), () -> number(launcher.size));
        cluster.setSize(size);
        if (cluster.getName().equals(DEFAULTS.getName())) {
            text(launcher.job)
                    .ifPresent(job -> cluster.setName("job-" + job
                            + text(launcher.ofStepOrJob("SLURM_STEP_ID"))
                                    .map("."::concat)
                                    .orElse("")));
        }
        List<String> hosts = text(launcher.ofStepOrJob("SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST"))
                .map(Detection::hosts)
                .orElse(List.of());
        if (hosts.size() > 1 && cluster.getMembers().isEmpty()) {
            // Ranks on one host take the ports from the first up.
            int perHost = Math.max(Math.ceilDiv(size, hosts.size()), mostTasksOnAHost(launcher));
            cluster.setMembers(hosts.stream()
                    .flatMap(host ->
                            IntStream.range(0, perHost).mapToObj(local -> host + ":" + (cluster.getPort() + local)))
                    .toList());
            if (cluster.getBindAddress().equals(DEFAULTS.getBindAddress())) {
                cluster.setBindAddress(text(List.of("SLURMD_NODENAME"))
                        .orElseGet(() -> Placement.ofThisProcess(null).hostName()));
            }
        }
    }

    /** Pods beyond the size are spares. */
    private void fromPodName() {
        text(List.of("POD_NAME", "HOSTNAME"))
                .map(POD::matcher)
                .filter(Matcher::matches)
                .map(pod -> Integer.parseInt(pod.group(1)))
                .ifPresent(ordinal -> {
                    Integer size = cluster.getSize();
                    // Any host may have such a name.
                    if (size == null
                            && text(List.of("POD_NAME", "KUBERNETES_SERVICE_HOST"))
                                    .isPresent()) {
                        throw new InvalidPropertyException(
                                "collectives.cluster.size is not set, and a pod's name gives only its rank.",
                                "Set it to the StatefulSet's replicas, less any spares.");
                    }
                    if (size != null && cluster.getRank() == null && ordinal < size) {
                        cluster.setRank(ordinal);
                    }
                });
    }

    /** From a list such as {@code 2(x3),1}. */
    private int mostTasksOnAHost(Launcher launcher) {
        String list = text(launcher.ofStepOrJob("SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE"))
                .orElse("");
        return Pattern.compile("(?:^|,)(\\d{1,4})")
                .matcher(list)
                .results()
                .mapToInt(count -> Integer.parseInt(count.group(1)))
                .max()
                .orElse(1);
    }

    private static List<String> hosts(String list) {
        try {
            return NodeList.expand(list);
        } catch (IllegalArgumentException e) {
            throw new InvalidPropertyException(
                    "Slurm's list of hosts '%s' cannot be read.".formatted(list), "Set collectives.cluster.members.");
        }
    }

    private int number(List<String> names) {
        return text(names)
                .filter(value -> value.matches("\\d{1,9}"))
                .map(Integer::parseInt)
                .orElseThrow(() -> new InvalidPropertyException(
                        "collectives.cluster.detect finds no number in %s.".formatted(String.join(" or ", names)),
                        "Set collectives.cluster.size and collectives.cluster.rank."));
    }

    private Optional<String> text(List<String> names) {
        return names.stream()
                .flatMap(name -> Stream.ofNullable(variables.apply(name)))
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}

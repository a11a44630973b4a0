package dev.collectives.internal.config;

import dev.collectives.internal.topology.Placement;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills in what a launcher's variables say of the world, wherever the user has set nothing. Throws {@link InvalidPropertyException}. */
public final class LauncherVariables {
    /** {@code ./collectives launch} sets this and not the property, which would take a Spring rank off Hazelcast. */
    private static final String LAUNCH_COORDINATOR = "COLLECTIVES_LAUNCH_COORDINATOR";

    private static final int FIRST_COORDINATOR_PORT = 20_000;
    private static final int COORDINATOR_PORTS = 10_000;

    /** An MPI launcher inside a Slurm job leaves its daemon's Slurm variables to the ranks, so it comes first. */
    private static final List<Launcher> LAUNCHERS = List.of(
            new Launcher("OMPI_COMM_WORLD_RANK", List.of("OMPI_COMM_WORLD_SIZE"), List.of("PMIX_NAMESPACE")),
            new Launcher("PMI_RANK", List.of("PMI_SIZE"), List.of("PMI_JOBID", "PMI_KVSNAME", "SLURM_JOB_ID")),
            new Launcher("SLURM_PROCID", List.of("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"), List.of("SLURM_JOB_ID")));

    private static final Pattern POD = Pattern.compile(".+-(\\d{1,9})");

    private final Function<String, @Nullable String> variables;

    private record Launcher(String rank, List<String> size, List<String> job) {
        /** Under an MPI launcher, the step is that of its daemons, which only some of the ranks inherit. */
        List<String> ofStepOrJob(String step, String... job) {
            return Stream.concat(Stream.of(step).filter(_ -> rank.equals("SLURM_PROCID")), Stream.of(job))
                    .toList();
        }
    }

    public LauncherVariables(Function<String, @Nullable String> variables) {
        this.variables = variables;
    }

    /** Completes the values for a world that meets in Hazelcast. */
    public void complete(PropertyValues values) {
        completeIdentity(values);
        launcher().ifPresent(launcher -> completeMembers(launcher, values));
    }

    /**
     * Completes the values for a world that meets at a coordinator. A launcher's variables count unless the user has
     * turned {@code cluster.detect} off, and the name of a pod only if the user has turned it on.
     */
    public void completeWithCoordinator(PropertyValues values) {
        if (values.flag(Property.DETECT)) {
            completeIdentity(values);
        } else if (!values.isSet(Property.DETECT)) {
            launcher().ifPresent(launcher -> fromLauncher(launcher, values));
        }
        if (values.isDefault(Property.COORDINATOR) && !values.isDefault(Property.SIZE)) {
            text(List.of(LAUNCH_COORDINATOR))
                    .or(() -> launcher()
                            .flatMap(launcher -> hostOfRankZero(launcher, values))
                            .map(host -> host + ":" + coordinatorPort(values)))
                    .ifPresent(address -> values.set(Property.COORDINATOR, address));
        }
    }

    /** Returns empty if an MPI launcher has spread the ranks over hosts that it does not name. */
    private Optional<String> hostOfRankZero(Launcher launcher, PropertyValues values) {
        List<String> hosts = hosts(launcher);
        Optional<Boolean> isOnOneHost =
                text(List.of("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS")).map(values.text(Property.SIZE)::equals);
        if (isOnOneHost.orElse(hosts.size() <= 1)) {
            return Optional.of("127.0.0.1");
        }
        return hosts.stream().findFirst();
    }

    /** Jobs that share a host get different ports by their names, below the range that the kernel gives out. */
    private static int coordinatorPort(PropertyValues values) {
        return !values.isSet(Property.PORT)
                ? FIRST_COORDINATOR_PORT
                        + Math.floorMod(values.text(Property.NAME).hashCode(), COORDINATOR_PORTS)
                : new Settings(values).port();
    }

    private Optional<Launcher> launcher() {
        return LAUNCHERS.stream()
                .filter(launcher -> text(List.of(launcher.rank)).isPresent())
                .findFirst();
    }

    private void completeIdentity(PropertyValues values) {
        launcher().ifPresentOrElse(launcher -> fromLauncher(launcher, values), () -> fromPodName(values));
    }

    private void fromLauncher(Launcher launcher, PropertyValues values) {
        if (values.isDefault(Property.RANK)) {
            values.set(Property.RANK, number(List.of(launcher.rank)));
        }
        if (values.isDefault(Property.SIZE)) {
            values.set(Property.SIZE, number(launcher.size));
        }
        if (values.isDefault(Property.NAME)) {
            String step =
                    text(launcher.ofStepOrJob("SLURM_STEP_ID")).map("."::concat).orElse("");
            text(launcher.job).ifPresent(job -> values.set(Property.NAME, "job-" + job + step));
        }
    }

    private void completeMembers(Launcher launcher, PropertyValues values) {
        List<String> hosts = hosts(launcher);
        if (hosts.size() > 1 && values.list(Property.MEMBERS).isEmpty()) {
            // Ranks on one host take the ports from the first up.
            int perHost =
                    Math.max(Math.ceilDiv(values.integer(Property.SIZE), hosts.size()), mostTasksOnAHost(launcher));
            int port = values.integer(Property.PORT);
            values.set(
                    Property.MEMBERS,
                    hosts.stream()
                            .flatMap(host -> IntStream.range(0, perHost).mapToObj(local -> host + ":" + (port + local)))
                            .collect(Collectors.joining(",")));
            if (values.isDefault(Property.BIND_ADDRESS)) {
                values.set(
                        Property.BIND_ADDRESS, text(List.of("SLURMD_NODENAME")).orElseGet(Placement::thisHostName));
            }
        }
    }

    /** A StatefulSet's pod is named for its ordinal. Pods beyond the size get no rank, and become spares. */
    private void fromPodName(PropertyValues values) {
        Matcher pod = POD.matcher(text(List.of("POD_NAME", "HOSTNAME")).orElse(""));
        if (!pod.matches()) {
            return;
        }
        int ordinal = Integer.parseInt(pod.group(1));
        Integer size = values.integerOrNull(Property.SIZE);
        // Any host may have such a name, so the size is required only of one that is known to be a pod.
        if (size == null && text(List.of("POD_NAME", "KUBERNETES_SERVICE_HOST")).isPresent()) {
            throw new InvalidPropertyException(
                    "collectives.cluster.size is not set, and a pod's name gives only its rank.",
                    "Set it to the StatefulSet's replicas, less any spares.");
        }
        if (size != null && values.isDefault(Property.RANK) && ordinal < size) {
            values.set(Property.RANK, ordinal);
        }
    }

    /** Returns Slurm's hosts for this job, or none outside Slurm. */
    private List<String> hosts(Launcher launcher) {
        return text(launcher.ofStepOrJob("SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST", "SLURM_NODELIST"))
                .map(LauncherVariables::expand)
                .orElse(List.of());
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

    private static List<String> expand(String list) {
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

package dev.collectives.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Where each launcher's ranks look for the coordinator. */
class LauncherVariablesTest {
    @Test
    void underSlurmItIsOnTheFirstNodeAtAPortOfTheJob() {
        String[] step = {"SLURM_PROCID=3", "SLURM_NTASKS=4", "SLURM_JOB_ID=77", "SLURM_STEP_NODELIST=n[09-10]"};

        assertThat(coordinator(step)).matches("n09:2\\d{4}");
        assertThat(coordinator(with(step, "SLURM_STEP_ID=0"))).isNotEqualTo(coordinator(with(step, "SLURM_STEP_ID=1")));
        assertThat(coordinator(with(step, "COLLECTIVES_CLUSTER_PORT=5701"))).isEqualTo("n09:5701");
        assertThat(coordinator(with(step, "COLLECTIVES_CLUSTER_COORDINATOR=other:1")))
                .isEqualTo("other:1");
        assertThat(coordinator(with(step, "COLLECTIVES_LAUNCH_COORDINATOR=127.0.0.1:2")))
                .isEqualTo("127.0.0.1:2");
        assertThat(coordinator(with(step, "COLLECTIVES_CLUSTER_DETECT=false"))).isEmpty();
    }

    @Test
    void underMpirunItIsOnLoopbackOnlyIfAllRanksAreOnThisHost() {
        String[] openMpi = {"OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=4"};

        assertThat(coordinator(with(openMpi, "OMPI_COMM_WORLD_LOCAL_SIZE=4"))).startsWith("127.0.0.1:");
        assertThat(coordinator(with(openMpi, "OMPI_COMM_WORLD_LOCAL_SIZE=2"))).isEmpty();
        assertThat(coordinator(with(openMpi, "OMPI_COMM_WORLD_LOCAL_SIZE=2", "SLURM_JOB_NODELIST=a,b")))
                .startsWith("a:");
        assertThat(coordinator("PMI_RANK=1", "PMI_SIZE=2", "MPI_LOCALNRANKS=2")).startsWith("127.0.0.1:");
    }

    private static String[] with(String[] variables, String... more) {
        return Stream.concat(Stream.of(variables), Stream.of(more)).toArray(String[]::new);
    }

    private static String coordinator(String... lines) {
        Map<String, String> variables = Stream.of(lines)
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]));
        PropertyValues values = new PropertyValues();
        PropertyNames.setFromVariables(values, variables);
        new LauncherVariables(variables::get).completeWithCoordinator(values);
        return values.text(Property.COORDINATOR);
    }
}

package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.CollectiveTemplate;
import dev.collectives.autoconfigure.CollectivesProperties.Cluster;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DetectionTest {
    private static Cluster detect(Integer size, String... variables) {
        CollectivesProperties properties = new CollectivesProperties();
        Cluster cluster = properties.getCluster();
        cluster.setDetect(true);
        cluster.setSize(size);
        PropertyMapping.detect(
                properties,
                Stream.of(variables)
                        .map(line -> line.split("=", 2))
                        .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1]))::get);
        return cluster;
    }

    @Test
    void slurmGivesRankSizeNameAndHosts() {
        Cluster cluster = detect(
                null,
                "SLURM_PROCID=2",
                "SLURM_NTASKS=3",
                "SLURM_JOB_ID=77",
                "SLURM_STEP_ID=0",
                "SLURM_JOB_NODELIST=n[09-10]",
                "SLURM_TASKS_PER_NODE=2,1",
                "SLURMD_NODENAME=n10");

        assertThat(List.of(cluster.getRank(), cluster.getSize(), cluster.getName(), cluster.getBindAddress()))
                .isEqualTo(List.of(2, 3, "job-77.0", "n10"));
        assertThat(cluster.getMembers()).containsExactly("n09:5701", "n09:5702", "n10:5701", "n10:5702");
    }

    @Test
    void anMpiLauncherWinsOverSlurmAndAPodsNameComesLast() {
        assertThat(detect(
                                null,
                                "SLURM_PROCID=0",
                                "SLURM_NTASKS=2",
                                "OMPI_COMM_WORLD_RANK=5",
                                "OMPI_COMM_WORLD_SIZE=8",
                                "HOSTNAME=train-1")
                        .getRank())
                .isEqualTo(5);
        assertThat(detect(4, "HOSTNAME=train-3").getRank()).isEqualTo(3);
        assertThat(detect(4, "HOSTNAME=train-4").getRank()).isNull();
        assertThat(detect(null, "HOSTNAME=login-1").getRank()).isNull();
        assertThat(detect(
                                null,
                                "OMPI_COMM_WORLD_RANK=1",
                                "OMPI_COMM_WORLD_SIZE=2",
                                "SLURM_JOB_NODELIST=n[1-2]",
                                "SLURM_STEP_NODELIST=n2")
                        .getMembers())
                .containsExactly("n1:5701", "n2:5701");
        assertThatThrownBy(() -> detect(null, "POD_NAME=train-3"))
                .hasMessageContaining("collectives.cluster.size is not set");
        assertThatThrownBy(() -> detect(null, "PMI_RANK=1")).hasMessageContaining("PMI_SIZE");
    }

    @Test
    void contextsFormAWorldFromTheVariables() {
        try (Contexts contexts = new Contexts()) {
            contexts.start("collectives.cluster.detect=true", "PMI_RANK=1", "PMI_SIZE=2");
            contexts.start("collectives.cluster.detect=true", "PMI_RANK=0", "PMI_SIZE=2");

            assertThat(contexts.<Integer>onEach(
                            context -> context.getBean(CollectiveTemplate.class).rank()))
                    .containsExactly(1, 0);
        }
    }
}

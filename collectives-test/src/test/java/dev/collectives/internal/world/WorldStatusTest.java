package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters;
import dev.collectives.internal.recovery.LinkWarnings;
import dev.collectives.internal.topology.Sysfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorldStatusTest {
    @Test
    void warnsOfRdmaDevicesOnlyIfUcxCannotUseThem(@TempDir Path root) throws IOException {
        assertThat(LinkWarnings.rdmaWarning(new Sysfs(root), () -> false, true)).isEmpty();
        Files.createDirectories(root.resolve("class/infiniband/mlx5_0"));

        assertThat(LinkWarnings.rdmaWarning(new Sysfs(root), () -> false, false).orElseThrow())
                .contains("mlx5_0", "collectives.ucx.home");
        assertThat(LinkWarnings.rdmaWarning(new Sysfs(root), () -> true, true).orElseThrow())
                .contains("over TCP");
        assertThat(LinkWarnings.rdmaWarning(new Sysfs(root), () -> true, false)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void warnsOfTcpWithinAHost(Clusters.LinkMode link) {
        Clusters.inWorlds(2, link.settings(), world -> {
            world.template().barrier();

            assertThat(world.status().orElseThrow().warnings().stream().filter(warning -> warning.contains("over TCP")))
                    .hasSize(link == Clusters.LinkMode.TCP ? 1 : 0);
        });
    }
}

package dev.collectives.app.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.json.ProfileFile;
import dev.collectives.internal.tooling.ProfileBuilder;
import dev.collectives.internal.tooling.Tuner;
import dev.collectives.internal.tooling.starter.ProfileFiles;
import dev.collectives.plan.Operation;
import dev.collectives.test.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the steps of {@code tune} from a world to a file, with given times in place of measured ones. */
class ProfileBuildingTest {
    @Test
    void everyAlgorithmRunsAndItsTimeReachesTheFile(@TempDir Path folder) throws IOException {
        List<String> profiles = TestCluster.call(2, world -> {
            Tuner tuner = new Tuner(world);
            Map<String, CollectiveTemplate> algorithms = tuner.algorithms(Operation.ALL_REDUCE);
            Map<String, Double> micros = new HashMap<>();
            algorithms.forEach((label, forced) -> {
                assertThat(forced.allReduce(world.rank() + 1, ReduceOp.SUM)).isEqualTo(3);
                micros.put(label, (double) label.length());
            });
            assertThat(algorithms).containsKey(tuner.chosen(Operation.ALL_REDUCE, 8));
            assertThat(algorithms.get("tree:2")).isNotNull().isSameAs(algorithms.get("tree:4"));
            assertThat(algorithms.get("tree:2")).isNotSameAs(algorithms.get("ring"));
            assertThat(tuner.linkPartner()).isEqualTo(1);

            ProfileBuilder builder = new ProfileBuilder(world);
            builder.add(Operation.ALL_REDUCE, List.of(8L), List.of(micros));
            return builder.json(
                    world.rank() == 0 ? tuner.shareLinkTimes(400, 0.5, 0.25) : tuner.shareLinkTimes(0, 0, 0));
        });
        Path file = folder.resolve("profile.json");
        ProfileFiles.write(profiles.getFirst(), file);
        ProfileFiles.merge(profiles.getLast(), file);

        Profile profile = ProfileFile.read(file);
        assertThat(profile.transfers())
                .isEqualTo(Profile.BUILT_IN.transfers().withCopy(0.25).withRing(200, 0.5));
        assertThat(profile.timings()).isNotEmpty().doesNotHaveDuplicates().allSatisfy(timing -> {
            assertThat(timing.operation()).isEqualTo("allReduce");
            assertThat(timing.nanos())
                    .containsExactly(1000.0 * timing.algorithm().length());
        });
    }
}

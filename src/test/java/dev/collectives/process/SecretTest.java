package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ScriptedRank;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("slow")
@Timeout(300)
class SecretTest {
    private static final String SECRET = "correct horse battery staple";

    @Test
    void aWrongOrMissingSecretIsRefusedEvenWhileARankIsVacant() throws Exception {
        try (Job job = new Job(ScriptedRank.class, 2, "logging.level.dev.collectives=trace")) {
            RankProcess survivor = start(job, SECRET);
            RankProcess lost = start(job, SECRET);
            assertThat(Job.ask(List.of(survivor, lost), "sum")).containsOnly("3");

            assertThat(start(job, "a guess").ask("place"))
                    .contains("The secret is wrong", "collectives.cluster.secret");
            assertThat(Job.ask(List.of(survivor, lost), "sum")).containsOnly("3");

            lost.kill();
            survivor.send("recover");
            assertThat(job.start().ask("place")).contains("The secret is missing", "collectives.cluster.secret");
            assertThat(survivor.answers()).isEmpty();

            RankProcess replacement = start(job, SECRET);
            assertThat(survivor.answer()).endsWith("of 2 in epoch 2");
            assertThat(Job.ask(List.of(survivor, replacement), "sum")).containsOnly("3");
            assertThat(survivor.ask("health")).startsWith("UP").doesNotContain(SECRET);
            assertThat(job.started())
                    .extracting(RankProcess::log)
                    .noneMatch(log -> log.contains(SECRET) || log.contains("a guess"));
        }
    }

    private static RankProcess start(Job job, String secret) throws IOException {
        ProcessBuilder command = job.command();
        command.environment().put("COLLECTIVES_CLUSTER_SECRET", secret);
        return job.start(command);
    }
}

package dev.collectives.app.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.app.cli.CommandException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BundleRunTest {
    @Test
    void eachCaseComparesTheBestRunsOfBothSides() {
        Comparison comparison = new Comparison();
        comparison.addOwn("allreduce 8 3.000\nscan 16 1.000\n");
        comparison.addOwn("allreduce 8 2.000\nscan 16 9.000\n");
        comparison.addPeer("one", "a warning\nallreduce 8 1.000\nscan 16 9.000\n");
        comparison.addPeer("other", "allreduce 8 5.000\nscan 16 8.000\n");

        assertThat(comparison.table().lines().skip(1).map(line -> line.replaceAll(" +", " ")))
                .containsExactly(
                        "allreduce 8 2.000 1.000 2.00 one",
                        "scan 16 1.000 8.000 0.13 other",
                        "geomean 0.50 worst 2.00");
    }

    @ParameterizedTest
    @CsvSource({
        "--rank 2, does not take '--rank'",
        "--ranks, needs a value",
        "--ranks 0, must be from 1",
        "--rounds=x, whole numbers",
        "--bytes 12, multiple of 8",
        "--op gatherv, does not time gatherv",
        "--op layers --memory native, is confined",
        "--memory gpu, must be heap",
        "--cold --op scan, no other option",
        "--kinds doubel, has no 'doubel'"
    })
    void aMistakeIsRefusedBeforeAnythingStarts(String line, String message) {
        assertThatThrownBy(() -> new BundleOptions(List.of(line.split(" ", -1))))
                .isInstanceOfSatisfying(
                        CommandException.class,
                        refusal -> assertThat(refusal.status()).isEqualTo(CommandException.WRONG_USAGE))
                .hasMessageContaining(message);
    }
}

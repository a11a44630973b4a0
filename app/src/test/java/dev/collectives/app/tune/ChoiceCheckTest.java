package dev.collectives.app.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.app.console.ConsoleReply;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChoiceCheckTest {
    @Test
    void aCheckedChoiceHasTheManualsJsonAndALineWithItsRatio() {
        String json = """
                [{"op":"allreduce","ranks":2,"bytes":8,"chosen":"ring","chosenMicros":3.0,"best":"direct","bestMicros":2.0}]""";

        ChoiceCheck choice = ConsoleReply.of(json).as(ChoiceCheck[].class)[0];

        assertThat(ConsoleReply.json(List.of(choice)).text()).isEqualToIgnoringWhitespace(json);
        assertThat(choice.line())
                .isEqualToNormalizingWhitespace(
                        "allreduce 2 ranks 8 bytes ring 3.00 us best direct 2.00 us ratio 1.50");
    }
}

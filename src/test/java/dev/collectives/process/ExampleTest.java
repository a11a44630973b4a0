package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class ExampleTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            elastic | There are 17984 primes below 200000, found in 2 epochs
            rest    | GET /squares/1000 gives 333833500
            """)
    void examplesThatStartProcessesGiveTheKnownResult(String name, String result) throws Exception {
        assertThat(Run.toEnd(Commands.collectives("example", name, "--ranks", "2"))
                        .succeeded()
                        .out())
                .isEqualTo(result + "\n");
    }
}

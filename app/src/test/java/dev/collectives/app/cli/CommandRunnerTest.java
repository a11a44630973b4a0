package dev.collectives.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.DayOfWeek;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.shell.core.autoconfigure.CommandRegistryAutoConfiguration;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;

class CommandRunnerTest {
    static final class Samples {
        @Command(name = "count", description = "Counts", help = "count --from N [--days a,b] [--loud]")
        public String count(
                @Option(description = "The start", required = true) int from,
                @Option(description = "When", defaultValue = "monday") DayOfWeek[] days,
                @Option(description = "Shouts") boolean loud) {
            return from + " " + List.of(days) + " " + loud;
        }

        @Command(name = "echo", description = "Echoes", help = "echo WORD...")
        public String echo(@Argument(index = 0, description = "a word") String first, @Arguments String[] rest) {
            return first + "|" + String.join("|", rest);
        }

        @Command(name = "crash", description = "Throws", help = "crash")
        public int crash() {
            return Integer.parseInt("no fuel");
        }
    }

    @AutoClose
    private static final AnnotationConfigApplicationContext CONTEXT = new AnnotationConfigApplicationContext(
            Samples.class, OptionConverter.class, CommandRunner.class, CommandRegistryAutoConfiguration.class);

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void convertsOptions() {
        assertThat(run("count", "--loud", "--from", "-3", "--days=friday,SUNDAY"))
                .isZero();
        assertThat(out).hasToString("-3 [FRIDAY, SUNDAY] true\n");
    }

    @Test
    void passesOnTheWordsAfterTwoDashesAsTheyAre() {
        assertThat(run("echo", "--", "a b", "--help", "", "c,d", "--")).isZero();
        assertThat(out).hasToString("a b|--help||c,d|--\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    cuont                     | there is no command 'cuont'. Did you mean count?
                    quit                      | there is no command 'quit'
                    help nothing              | there is no command 'nothing'
                    count                     | count needs --from. Usage: ./collectives count
                    count --form 1            | count has no option '--form'. Did you mean --from?
                    count --from              | --from needs a whole number
                    count --from --loud       | --from needs a whole number
                    count --from 1.5          | --from needs a whole number, not '1.5'
                    count --from 1 --from 2   | --from is given twice
                    count --from 1 extra      | count does not take 'extra'
                    count --from 1 --days x   | --days needs one of monday, tuesday
                    count --days friday,      | --days needs one of monday
                    count --loud=very         | --loud needs true or false
                    echo --                   | echo needs a word
                    """)
    void answersAMistakeWithOneLineAndStatusTwo(String line, String message) {
        assertThat(run(line.split(" "))).isEqualTo(2);
        assertThat(err.toString()).startsWith("collectives: " + message).hasLineCount(1);
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void answersAFailureWithOneLineAndStatusOne() {
        assertThat(run("crash")).isEqualTo(1);
        assertThat(err.toString()).contains("no fuel").hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"help count", "count --help", "count -h", "count --from x --help"})
    void explainsACommand(String line) {
        assertThat(run(line.split(" "))).isZero();
        assertThat(out.toString()).contains("Usage: ./collectives count --from N", "--days  When (default: monday)");
    }

    @Test
    void listsTheCommands() {
        assertThat(run("--help")).isZero();
        assertThat(out.toString())
                .containsSubsequence("count", "Counts", "echo", "install")
                .doesNotContain("quit");
    }

    private int run(String... words) {
        return CONTEXT.getBean(CommandRunner.class).run(List.of(words), new PrintWriter(out), new PrintWriter(err));
    }
}

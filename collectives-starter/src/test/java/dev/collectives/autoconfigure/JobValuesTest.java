package dev.collectives.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.ObjectCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@ExtendWith(OutputCaptureExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("unused") // The codec reads these classes' members by reflection.
class JobValuesTest {
    @AutoClose
    private final Contexts contexts = new Contexts();

    private final GenericApplicationContext context = contexts.prepare("collectives.cluster.size=1");

    private CollectiveJobs jobs;

    record Range(@JsonAlias("start") long from, double to) {
        public boolean isEmpty() {
            return to <= (double) from;
        }
    }

    record Query(String text, List<Range> ranges) {}

    static class Tally {
        private int count;

        static Tally of(int count) {
            Tally tally = new Tally();
            tally.count = count;
            return tally;
        }
    }

    static class View {
        private final long first;

        View(long first) {
            this.first = first;
        }

        public long getFrom() {
            return first;
        }

        public double getTo() {
            return 2;
        }
    }

    static class Span {
        private final long from;
        private final long length;

        Span(long from, long length) {
            this.from = from;
            this.length = length;
        }

        public long getFrom() {
            return from;
        }
    }

    static class Words {
        private final List<String> words = new ArrayList<>();

        @JsonValue
        String joined() {
            return String.join(" ", words);
        }
    }

    static class Search {
        public int limit;

        @JsonUnwrapped
        public Page page;
    }

    static class Page {
        public int offset;
    }

    static final class Jobs {
        @Bean
        CollectiveJob<Search, Integer> last() {
            return (_, search) -> search.page.offset + search.limit;
        }

        @Bean
        CollectiveJob<Query, Query> search() {
            return (_, query) -> query;
        }

        @Bean
        CollectiveJob<List<Range>, List<Range>> ranges() {
            return (_, ranges) -> ranges;
        }

        @Bean
        CollectiveJob<Tally, Tally> increment() {
            return (_, tally) -> Tally.of(tally.count + 1);
        }

        @Bean
        CollectiveJob<Object, Object> echo() {
            return (_, value) -> value;
        }
    }

    @BeforeAll
    void start() {
        context.registerBean(Jobs.class);
        context.refresh();
        jobs = context.getBean(CollectiveJobs.class);
    }

    @Test
    void anArgumentThatWouldArriveChangedIsRefusedAndTheNextJobRuns() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("increment", Tally.of(7), Tally.class))
                .withMessageContainingAll("'increment'", "Tally.count");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("echo", List.of(1L), Object.class))
                .withMessageContainingAll("[0]", "Long", "Integer");

        assertThat(jobs.submit("increment", Tally.of(0), Tally.class).join().count)
                .isEqualTo(1);
    }

    @Test
    void aMisspeltFieldIsNamedInAWarning(CapturedOutput output) {
        Map<String, Object> json =
                Map.of("txet", "a", "ranges", List.of(Map.of("start", 1, "to", 2, "form", 3, "empty", false)));

        assertThat(jobs.submit("search", json, Query.class).join())
                .isEqualTo(new Query(null, List.of(new Range(1, 2))));
        assertThat(output.getAll().lines().filter(line -> line.contains("txet")))
                .singleElement()
                .asString()
                .contains("WARN", "'search'", "Query.txet", "Range.form")
                .doesNotContain("Range.start", "Range.empty");
    }

    @Test
    void aMisspeltFieldIsNamedAlsoWhenTheRightOneIsRequired(CapturedOutput output) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("ranges", List.of(Map.of("from", 1, "too", 2)), Void.class));

        assertThat(output.getAll()).contains("Range.too");
    }

    @Test
    void aJsonTreeIsAnArgument(CapturedOutput output) {
        ObjectNode json = JsonMapper.shared().createObjectNode().put("text", "a");
        json.putArray("ranges").addObject().put("from", 1L).put("to", 2f).put("stpe", 3);

        assertThat(jobs.submit("search", json, Query.class).join()).isEqualTo(new Query("a", List.of(new Range(1, 2))));
        assertThat(output.getAll()).contains("Range.stpe");
    }

    @Test
    void unwrappedFieldsAreKnown(CapturedOutput output) {
        assertThat(jobs.submit("last", Map.of("limit", 1, "offset", 2), Integer.class)
                        .join())
                .isEqualTo(3);

        assertThat(output.getAll()).doesNotContain(".limit", ".offset");
    }

    @Test
    void aFieldThatOnlyTheSenderKnowsIsNamedOnce(CapturedOutput output) {
        ObjectCodec codec = context.getBean(ObjectCodec.class);
        byte[] newer = "{\"text\":\"a\",\"language\":\"en\"}".getBytes(UTF_8);

        codec.decode(newer, Query.class);
        codec.decode(newer, Query.class);

        assertThat(output.getAll()).containsOnlyOnce("Query.language");
    }

    @Test
    void argumentsAndResultsOfOtherTypesAreConverted() {
        Range range = new Range(1, 2);
        for (Object argument : List.of(Set.of(range), List.of(Map.of("from", 1L, "to", 2f)), Set.of(new View(1)))) {
            assertThat(jobs.submit("ranges", argument, Range[].class).join()).containsExactly(range);
        }
        Words words = new Words();
        words.words.addAll(List.of("a", "b"));
        assertThat(jobs.submit("search", Map.of("text", words), Query.class)
                        .join()
                        .text())
                .isEqualTo("a b");
        assertThat(jobs.submit("echo", 0.1, Float.class).join()).isEqualTo(0.1f);
        assertThat(jobs.submit("echo", 3, long.class).join()).isEqualTo(3);
    }

    @Test
    void aConversionThatLosesSomethingIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("ranges", Set.of(Map.of("from", 1, "to", (1L << 53) + 1)), Void.class))
                .withMessageContaining("[0].to");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("search", Tally.of(7), Void.class))
                .withMessageContaining("Tally.count");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("search", Map.of("ranges", List.of(new Span(1, 2))), Void.class))
                .withMessageContaining("Query[ranges][0].length ");
        assertThatThrownBy(jobs.submit("increment", Tally.of(0), Map.class)::join)
                .hasMessageContaining("Tally.count");
        assertThatThrownBy(jobs.submit("echo", 1 / 3.0, Float.class)::join).hasStackTraceContaining("float");
        assertThatThrownBy(jobs.submit("echo", 200, Byte.class)::join).hasStackTraceContaining("byte");
    }
}

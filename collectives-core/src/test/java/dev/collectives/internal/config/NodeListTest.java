package dev.collectives.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class NodeListTest {
    @Test
    void listsOfHosts() {
        assertThat(NodeList.expand("n[01-03,07],gpu1,r[1-2]c[9-10]"))
                .containsExactly("n01", "n02", "n03", "n07", "gpu1", "r1c9", "r1c10", "r2c9", "r2c10");
        assertThat(List.of("n[1-", "n[3-1]", "n[a]", "a,,b", "n[1-999999999]"))
                .allSatisfy(list -> assertThatIllegalArgumentException().isThrownBy(() -> NodeList.expand(list)));
    }
}

package dev.collectives.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.plan.Operation;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class ProfileFileTest {
    /** A file that version 1 wrote. Every later release must read all of it. */
    private static final Path VERSION_1 = Path.of("src/test/resources/profile-1.json");

    private static final Profile STORED = new Profile(
            new CostModel(1, 2, 3, 4),
            new CostModel(5, 6, 7, 8.5),
            new TransferCosts(9, 10, 11, 12, 13, 14, 15, 16, 17, 18),
            List.of(new Profile.Timing(
                    new Profile.Setting(4, 1, true), "allReduce", "ring", List.of(8L, 1024L), List.of(19.0, 20.0))));

    @TempDir
    Path folder;

    @Test
    void version1IsReadWholeAndWrittenAlike() throws IOException {
        Path copy = folder.resolve("copy.json");
        ProfileFile.write(STORED, copy);

        assertThat(ProfileFile.read(VERSION_1)).isEqualTo(STORED);
        assertThat(JsonMapper.shared().readTree(copy))
                .isEqualTo(JsonMapper.shared().readTree(VERSION_1));
        assertThat(STORED.fingerprint())
                .isEqualTo(ProfileFile.read(copy).fingerprint())
                .isNotEqualTo(Profile.BUILT_IN.fingerprint());
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void anEditorsByteOrderMarkAndLineEndsDoNoHarm(String charset) throws IOException {
        String text = "\uFEFF" + Files.readString(VERSION_1).replace("\n", "\r\n");

        assertThat(ProfileFile.read(Files.write(folder.resolve("edited"), text.getBytes(Charset.forName(charset)))))
                .isEqualTo(STORED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
        "version": 1      | "version": 2          | it has version 2, and this release reads version 1
        "version": 1      | "release": 1          | it is no profile
        "perRound": 1.0   | "perRound": -1        | sharedMemory.perRound is -1
        "perRound": 1.0   | "perRound": "fast"    | sharedMemory.perRound is "fast"
        "perRound": 1.0   | "perRound": null      | sharedMemory.perRound is null
        "perRound": 1.0   | "perRound": 1e999     | damaged
        "perRound": 1.0   | "perRound": 1,5       | damaged at line 3
        "perRound": 1.0,  | ''                    | perRound
        "cacheBytes": 17  | "cacheBytes": 0       | cacheBytes is 0
        "allReduce"       | "allreduce"           | is none of barrier, broadcast
        [8, 1024]         | [1024, 8]             | needs rising sizes
        [8, 1024]         | [8]                   | a time for each
        """)
    void aDamagedOrNewerOneIsRefusedWithTheReason(String sound, String damaged, String reason) throws IOException {
        Path file = Files.writeString(
                folder.resolve("damaged"), Files.readString(VERSION_1).replace(sound, damaged));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProfileFile.read(file))
                .withMessageContaining(reason);
    }

    @ParameterizedTest
    @EnumSource
    void eachOperationIsKnownByTheNameThatTheEstimatorAsksFor(Operation operation) throws IOException {
        String label = Collective.of(operation).label();
        Path file = Files.writeString(
                folder.resolve("other"), Files.readString(VERSION_1).replace("allReduce", label));

        assertThat(ProfileFile.read(file).measured(new Profile.Setting(4, 1, true), label, "ring"))
                .isPresent();
    }

    @Test
    void oneThatIsCutShortAnywhereOrMissingIsRefused() throws IOException {
        String whole = Files.readString(VERSION_1).strip();
        for (int length = 0; length < whole.length(); length++) {
            Path file = Files.writeString(folder.resolve("cut"), whole.substring(0, length));
            assertThatIllegalArgumentException().isThrownBy(() -> ProfileFile.read(file));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProfileFile.read(folder.resolve("none")))
                .withMessageContaining("no such file");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProfileFile.read(folder))
                .withMessageContaining("cannot be read");
    }
}

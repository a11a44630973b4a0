package dev.collectives.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests one outside application under each supported Spring Boot parent, which chooses Hazelcast and Jackson too. */
@Tag("slow")
class BootParentsTest {
    private static final String BOOT_3_5 = "3.5.7";
    private static final String BOOT_4_0 = "4.0.0";
    private static final String OUR_BOOT = System.getProperty("spring-boot.version");

    /** The properties that the manual gives for Spring Boot 3.5. */
    private static final String RAISED_VERSIONS =
            "<jackson-bom.version>2.21.0</jackson-bom.version><hazelcast.version>5.7.0</hazelcast.version>";

    @TempDir
    static Path folder;

    /** One run of Maven builds them all, since most of a run is its start. */
    @BeforeAll
    @Timeout(600)
    static void build() throws Exception {
        List<String> parents = List.of(BOOT_3_5, BOOT_4_0, OUR_BOOT);
        for (String parent : parents) {
            copyProject(parent, parent, "");
        }
        String modules =
                parents.stream().map(name -> "<module>" + name + "</module>").collect(joining());
        Files.writeString(folder.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>example</groupId>
                  <artifactId>all</artifactId>
                  <version>1</version>
                  <packaging>pom</packaging>
                  <modules>%s</modules>
                </project>
                """.formatted(modules));
        OutsideProject.build(folder);
    }

    @Test
    void underBoot35ItReducesAndHealthAndJsonBackOff() throws Exception {
        assertThat(reduceOnTwoRanks(BOOT_3_5))
                .contains("(v" + BOOT_3_5 + ")", "[0] health false")
                .containsPattern("\\[0] objects refused: .*ObjectCodec bean.*jackson-bom.version");
    }

    @Test
    @Tag("soak")
    @Timeout(600)
    void underBoot35LaterVersionsOfJacksonAndHazelcastWork() throws Exception {
        copyProject("raised", BOOT_3_5, RAISED_VERSIONS);
        OutsideProject.build(folder.resolve("raised"));

        assertThat(reduceOnTwoRanks("raised")).contains("(v" + BOOT_3_5 + ")", "[0] objects [r0, r1]");
    }

    @Test
    void underBoot40ItReducesWithAllFeatures() throws Exception {
        assertThat(reduceOnTwoRanks(BOOT_4_0))
                .contains("(v" + BOOT_4_0 + ")", "[0] health true", "[0] objects [r0, r1]");
    }

    @Test
    void underOurOwnBootItReducesWithAllFeatures() throws Exception {
        assertThat(reduceOnTwoRanks(OUR_BOOT))
                .contains("(v" + OUR_BOOT + ")", "[0] health true", "[0] objects [r0, r1]");
    }

    /** Checks what works under every parent, and returns the ranks' output. */
    private static String reduceOnTwoRanks(String project) throws Exception {
        String out = OutsideProject.launch(2, folder.resolve(project).resolve("target/application.jar"));
        assertThat(out)
                .contains("[0] sum [2.0, 3.0]", "[1] sum [2.0, 3.0]")
                .contains("[0] whole 1.0", "[0] flight record true", "[0] protocols true");
        return out;
    }

    private static void copyProject(String name, String parent, String properties) throws Exception {
        OutsideProject.copy(
                "outside-actuator",
                folder.resolve(name),
                Map.of(
                        "@name@",
                        "outside-" + name,
                        "@spring-boot.version@",
                        parent,
                        "<!-- More properties -->",
                        properties));
    }
}

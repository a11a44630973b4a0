package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

@Timeout(600)
@Tag("slow")
class InspectTest {
    private static String out(String... arguments) throws Exception {
        return Run.toEnd(collectives(arguments)).succeeded().out();
    }

    @Test
    void eachViewIsOfALiveWorld() throws Exception {
        assertThat(out("lanes"))
                .containsPattern("1 +\\S+ +shared memory +\\d{7} +inline \\d+, copy \\d+, lend \\d+")
                .containsPattern("1 +(sysv|posix) +memory +am");
        assertThat(JsonMapper.shared()
                        .readTree(out("rcache", "--json"))
                        .at("/attachments/hits")
                        .asLong())
                .isPositive();
        assertThat(out("topology", "--ranks", "1")).contains("from 0", "MB/s");
        assertThat(out("protocols")).contains("recursive-doubling:2", "0..48: inline", "eager short");
        assertThat(out("protocols", "--bytes", "1MB", "--memory", "shared", "--graphviz"))
                .startsWith("digraph")
                .contains("allReduce of 1048576 bytes", "lend");
    }

    @Test
    void underTlsTheConsoleNeedsTheBundleAndTheViewsShowIt(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("ranks.p12");
        Run.toEnd(Commands.plain(
                        Commands.JAVA.replaceFirst("java$", "keytool"),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        "changeit",
                        "-dname",
                        "CN=rank"))
                .succeeded();
        for (String command : List.of("lanes", "doctor")) {
            ProcessBuilder builder = collectives(command, "--ranks", "2");
            builder.environment().put("COLLECTIVES_TLS_BUNDLE", "ranks");
            for (String kind : List.of("KEYSTORE", "TRUSTSTORE")) {
                builder.environment().put("SPRING_SSL_BUNDLE_JKS_RANKS_" + kind + "_LOCATION", "file:" + store);
                builder.environment().put("SPRING_SSL_BUNDLE_JKS_RANKS_" + kind + "_PASSWORD", "changeit");
            }
            assertThat(Run.toEnd(builder).succeeded().out())
                    .contains("socket", "TLS_AES_256_GCM_SHA384", "CN=rank expires at")
                    .doesNotContain("UCX");
        }
    }

    @Test
    void tuneWritesAProfileThatAWorldChoosesBy(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("profile.json");
        assertThat(out("tune", "--ranks", "2", "--output", file.toString()).strip())
                .isEqualTo(file.toString());

        ProcessBuilder explain = collectives("protocols", "--bytes", "64KB");
        explain.environment().put("COLLECTIVES_PROFILE", file.toString());
        assertThat(Run.toEnd(explain).succeeded().out()).contains("as measured");
    }

    @Test
    void tuneDoesNotOverwriteWhatIsNoProfile(@TempDir Path folder) throws Exception {
        Path notes = Files.writeString(folder.resolve("notes.txt"), "my notes");

        Run.Result result = Run.toEnd(collectives("tune", "--output", notes.toString()));

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("is left as it is").hasLineCount(1);
        assertThat(notes).hasContent("my notes");
    }

    @Test
    void versionNamesTheUcxThatLoads() throws Exception {
        assertThat(out("version"))
                .containsPattern("library +" + System.getProperty("project.version"))
                .containsPattern("JUCX +1\\.\\d+")
                .containsPattern("\nUCX +1\\.\\d+");
        assertThat(JsonMapper.shared()
                        .readTree(out("version", "--json"))
                        .get("wire")
                        .asInt())
                .isPositive();
    }
}

package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that the bundled libraries need nothing from a host but the C library of Debian 12. */
class BundledUcxTest {
    private static final int GLIBC_MINOR = 36;

    @TempDir
    Path folder;

    /** A UCX from a distribution needs that distribution's libraries. CI always builds with conda-forge's. */
    private static List<String> files() throws IOException {
        List<String> files = BundledUcx.index().files();
        assumeTrue(files.contains("libibverbs.so.1") || System.getenv("CI") != null, "The UCX is not conda-forge's");
        return files;
    }

    @Test
    void noFileHoldsAPathOfTheMachinesThatBuiltIt() throws IOException {
        for (String name : files()) {
            String content = new String(BundledUcx.read(BundledUcx.RESOURCES + name), ISO_8859_1);

            assertThat(List.of(".toolchain", "/home/", "feedstock", "_h_env"))
                    .as(name)
                    .noneMatch(content::contains);
            assertThat(matches("GLIBC_2\\.(\\d+)", content))
                    .as(name)
                    .allMatch(minor -> Integer.parseInt(minor) <= GLIBC_MINOR);
        }
    }

    @Test
    void everyDependencyIsBundledOrPartOfTheCLibrary() throws Exception {
        List<String> libraries =
                files().stream().filter(name -> name.contains(".so")).toList();
        Path unpacked = BundledUcx.unpack(folder);

        assertThat(libraries).contains("ucx/libuct_ib.so.0", "libibverbs.so.1");
        for (String name : libraries) {
            ProcessBuilder command =
                    new ProcessBuilder("ldd", unpacked.resolve(name).toString());
            if (name.startsWith("libibverbs/")) {
                // Only libibverbs loads a provider, so it is there already.
                command.environment().put("LD_PRELOAD", unpacked + "/libibverbs.so.1");
            }
            Process ldd = command.start();
            String report = new String(ldd.getInputStream().readAllBytes(), ISO_8859_1);

            assertThat(ldd.waitFor()).isZero();
            assertThat(report).doesNotContain("not found");
            assertThat(matches("=> (\\S+)", report))
                    .as(name)
                    .isNotEmpty()
                    .allMatch(path -> path.startsWith(unpacked.toString())
                            || path.matches(".*/lib(c|m|dl|rt|pthread)\\.so\\.\\d"));
        }
    }

    @Test
    void verbsFindsEachProviderWhereItIsUnpacked() throws IOException {
        List<String> drivers =
                files().stream().filter(name -> name.endsWith(".driver")).toList();
        Path unpacked = BundledUcx.unpack(folder);
        String verbs = Files.readString(unpacked.resolve("libibverbs.so.1"), ISO_8859_1);
        String provider = matches("\0([^\0]*/lib%s-rdmav\\d+\\.so)\0", verbs).getFirst();

        assertThat(verbs.contains("\0" + unpacked + "/etc/libibverbs.d\0")).isTrue();
        assertThat(drivers).isNotEmpty();
        for (String driver : drivers) {
            String name = Files.readString(unpacked.resolve(driver)).strip().replace("driver ", "");
            assertThat(Path.of(provider.replace("%s", name)))
                    .startsWith(unpacked)
                    .exists();
        }
        assertThat(Files.isSameFile(Path.of(provider.replace("%s", "mlx5")), unpacked.resolve("libmlx5.so.1")))
                .isTrue();
    }

    @Test
    void aFolderForWhichTheLibrariesHaveNoRoomIsRefused() {
        assertThatThrownBy(() -> BundledUcx.unpack(folder.resolve("x".repeat(250))))
                .isInstanceOf(UcxSetupException.class)
                .hasMessageContainingAll("too long", "collectives.ucx.unpack-dir");
    }

    @Test
    void aPathGrowsOnlyIntoZeros() {
        byte[] library = "a=/p/x:/p\0\0\0next\0".getBytes(ISO_8859_1);

        EmbeddedPaths.replace(library, "/p", "/qq");

        assertThat(new String(library, ISO_8859_1)).isEqualTo("a=/qq/x:/qq\0next\0");
        assertThatThrownBy(() -> EmbeddedPaths.replace(library, "/qq", "/rrr")).hasMessageContaining("no room");
    }

    private static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map((MatchResult match) -> match.group(1))
                .toList();
    }
}

package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.MixedProbe;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds this build to each commit in {@code config/earlier-commits.txt}. */
@Tag("slow")
@Timeout(600)
class EarlierCommitsTest {
    static Stream<Arguments> waysToConnect() {
        return Supported.commits().stream()
                .flatMap(commit -> Stream.of("address", "socket").map(way -> Arguments.of(commit, way)));
    }

    /** Rank 0 is the old one. It shares a host with rank 1, and reaches rank 2 over TCP. */
    @ParameterizedTest
    @MethodSource("waysToConnect")
    void itsRanksAndOursAreOneWorld(String commit, String way) throws Exception {
        EarlierCommit earlier = EarlierCommit.build(commit);
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(MixedProbe.class, 3, "collectives.ucx.connect=" + way)) {
            List<RankProcess> ranks = List.of(
                    hosts.start(job, 0, earlier.running(job.command("collectives.cluster.rank=0"))),
                    hosts.start(job, 0, "collectives.cluster.rank=1"),
                    hosts.start(job, 1, "collectives.cluster.rank=2"));

            assertThat(Job.answers(ranks))
                    .satisfiesExactly(
                            old -> assertThat(old).endsWith("has {1=shared memory, 2=ucx}"),
                            near -> assertThat(near).endsWith("has {0=shared memory, 2=ucx}"),
                            far -> assertThat(far).endsWith("has {0=ucx, 1=ucx}"));
        }
    }

    @ParameterizedTest
    @MethodSource("dev.collectives.process.Supported#commits")
    void thePublicPackagesStillOfferAllThatTheyDid(String commit) throws Exception {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        options.getFilters().getExcludes().add(new JavadocLikePackageFilter("dev.collectives.internal", false));

        List<JApiClass> classes = new JarArchiveComparator(options)
                .compare(
                        new JApiCmpArchive(
                                EarlierCommit.build(commit)
                                        .jar("collectives-starter")
                                        .toFile(),
                                commit),
                        new JApiCmpArchive(
                                EarlierCommit.jarOf(Commands.CHECKOUT, "collectives-starter")
                                        .toFile(),
                                "now"));

        assertThat(classes).extracting(JApiClass::getFullyQualifiedName).contains("dev.collectives.CollectiveTemplate");
        // Users do not implement the service interfaces, so those may gain methods. That is still binary compatible.
        assertThat(classes)
                .filteredOn(type ->
                        !type.isBinaryCompatible() || (!type.isSourceCompatible() && isImplementedByUsers(type)))
                .extracting(JApiClass::getFullyQualifiedName)
                .isEmpty();
    }

    private static boolean isImplementedByUsers(JApiClass type) {
        return type.getFullyQualifiedName()
                .matches(".*[.$](Planner|Reducer|ObjectCodec|\\w+Job|Body|Computation|UserFunction)");
    }
}

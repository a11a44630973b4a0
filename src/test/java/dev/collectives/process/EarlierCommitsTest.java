package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ApiProbe;
import dev.collectives.process.probe.ElasticKMeans;
import dev.collectives.process.probe.MixedProbe;
import dev.collectives.process.probe.MpiProbe;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks this build against the commits in {@code config/earlier-commits.txt}: their ranks, programs, profiles and API. */
@Tag("slow")
@Timeout(600)
class EarlierCommitsTest {
    /** This commit has no MPI facade, jobs or tuning profiles, so only its ranks and its API are checked. */
    private static final String BEFORE_MPI_AND_TUNING = "73a2dc4";

    static List<String> releases() {
        return Supported.commits().stream()
                .filter(commit -> !commit.startsWith(BEFORE_MPI_AND_TUNING))
                .toList();
    }

    static Stream<Arguments> waysToConnect() {
        return Supported.commits().stream()
                .flatMap(commit -> Stream.of("address", "socket").map(way -> Arguments.of(commit, way)));
    }

    /**
     * A world that connects by socket also uses the commit's tuning profile. Ranks compare the fingerprints of their
     * profiles when they join, so both releases must read the same figures from it.
     */
    @ParameterizedTest
    @MethodSource("waysToConnect")
    void itsRanksAndOursAreOneWorld(String commit, String way) throws Exception {
        EarlierCommit earlier = EarlierCommit.build(commit);
        String[] properties = way.equals("socket") && releases().contains(commit)
                ? new String[] {"collectives.ucx.connect=socket", "collectives.profile=" + profileOf(commit)}
                : new String[] {"collectives.ucx.connect=" + way};
        try (TwoHosts hosts = new TwoHosts();
                Job job = new Job(MixedProbe.class, 3, properties)) {
            // Rank 0 is the old one. It shares a host with rank 1, and reaches rank 2 over TCP.
            List<RankProcess> ranks = List.of(
                    hosts.start(job, 0, earlier.running(MixedProbe.class, job.command("collectives.cluster.rank=0"))),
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
    @MethodSource("releases")
    void aWorldChoosesByItsTuningProfile(String commit) throws Exception {
        ProcessBuilder explain = Commands.collectives("protocols", "--bytes", "64KB");
        explain.environment().put("COLLECTIVES_PROFILE", profileOf(commit).toString());

        assertThat(Run.toEnd(explain).succeeded().out()).contains("as measured");
    }

    /** The two releases must agree on each loss, and hand the committed state to each other. */
    @ParameterizedTest
    @MethodSource("releases")
    void itsElasticJobIsUpgradedARankAtATime(String commit, @TempDir Path folder) throws Exception {
        EarlierCommit earlier = EarlierCommit.build(commit);
        Path stop = folder.resolve("stop");
        ElasticJobLog log = new ElasticJobLog();
        try (Job job = new Job(ElasticKMeans.class, 2, "stop-file=" + stop)) {
            List<RankProcess> ranks = new ArrayList<>();
            while (ranks.size() < 2) {
                ranks.add(job.start(earlier.running(ElasticKMeans.class, job.command())));
            }
            for (int replaced = 0; replaced < 2; replaced++) {
                log.awaitProgress(job, 2);
                RankProcess spare = job.start();
                spare.awaitLog("waits as a spare");
                ranks.set(replaced, spare).kill();
            }
            log.awaitProgress(job, 2);
            Files.createFile(stop);
            for (RankProcess rank : ranks) {
                assertThat(rank.awaitExit()).isZero();
            }
            log.read(job.started());
            log.verify();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aProgramCompiledAgainstItRunsOnOurJars(String commit) throws Exception {
        assertThat(Run.toEnd(compiledThenAndRunNow(commit, ApiProbe.class))
                        .succeeded()
                        .out()
                        .lines()
                        .filter(line -> line.startsWith("@")))
                .containsExactly(
                        "@planner proved",
                        "@buffers [[3, 30], [3, 30]]",
                        "@operator [12, 12]",
                        "@messages [2 from 1, 1 from 0]",
                        "@groups [rank 1 of 2, rank 0 of 2]",
                        "@objects [[Point[x=0], Point[x=1]], [Point[x=0], Point[x=1]]]",
                        "@mismatch CollectiveMismatchException",
                        "@beans [7.0 in epoch 1 with star, 7.0 in epoch 1 with star]",
                        "@elastic [6, 6]",
                        "@job 42");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void anMpiProgramCompiledAgainstItRunsOnOurJars(String commit) throws Exception {
        List<String> program = Commands.with(compiledThenAndRunNow(commit, MpiProbe.class), "1000")
                .command();

        assertThat(Run.toEnd(Commands.launch(2, program.toArray(String[]::new)))
                        .succeeded()
                        .out()
                        .lines())
                .containsExactlyInAnyOrder("[0] pi 3.141593 on 2 ranks", "[1] pi 3.141593 on 2 ranks");
    }

    @ParameterizedTest
    @MethodSource("dev.collectives.process.Supported#commits")
    void thePublicPackagesStillOfferAllThatTheyDid(String commit) throws Exception {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);
        for (String notApi : List.of("dev.collectives.internal", "dev.collectives.ucx")) {
            options.getFilters().getExcludes().add(new JavadocLikePackageFilter(notApi, false));
        }

        List<JApiClass> classes = new JarArchiveComparator(options)
                .compare(
                        archives(EarlierCommit.build(commit).jars(), commit),
                        archives(EarlierCommit.jarsOf(CHECKOUT), "now"));
        // japicmp reports a removed package-private constructor whatever the access option says. No user can call one.
        classes.forEach(type -> type.getConstructors()
                .removeIf(constructor ->
                        constructor.getAccessModifier().getOldModifier().orElse(null)
                                == AccessModifier.PACKAGE_PROTECTED));

        assertThat(classes)
                .extracting(JApiClass::getFullyQualifiedName)
                .contains(
                        "dev.collectives.CollectiveTemplate",
                        "dev.collectives.plan.Planner",
                        "dev.collectives.mpi.MPI",
                        "dev.collectives.test.TestCluster",
                        "dev.collectives.autoconfigure.CollectivesProperties");
        // Users do not implement the service interfaces, so those may gain methods. That is still binary compatible.
        assertThat(classes)
                .filteredOn(type ->
                        !type.isBinaryCompatible() || (!type.isSourceCompatible() && isImplementedByUsers(type)))
                .extracting(JApiClass::getFullyQualifiedName)
                .isEmpty();
    }

    /** Returns the profile that the commit's own {@code tune} command wrote. */
    private static Path profileOf(String commit) {
        return CHECKOUT.resolve("src/test/profiles/" + commit.substring(0, 7) + ".json");
    }

    private static ProcessBuilder compiledThenAndRunNow(String commit, Class<?> probe) throws Exception {
        String classPath =
                EarlierCommit.classPath(EarlierCommit.build(commit).compile(probe), EarlierCommit.jarsOf(CHECKOUT));
        return Commands.onClassPath(Commands.probe(probe), _ -> classPath);
    }

    private static List<JApiCmpArchive> archives(List<Path> jars, String version) {
        return jars.stream()
                .map(jar -> new JApiCmpArchive(jar.toFile(), version))
                .toList();
    }

    private static boolean isImplementedByUsers(JApiClass type) {
        return type.getFullyQualifiedName()
                .matches(".*[.$](Planner|Reducer|ObjectCodec|Bootstrap|\\w+Job|Body|Computation|UserFunction)");
    }
}

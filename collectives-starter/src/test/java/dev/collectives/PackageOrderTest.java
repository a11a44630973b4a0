package dev.collectives;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The packages of all four modules are layers. The engine and its subpackages are one layer. */
class PackageOrderTest {
    private static final List<String> WAYS_IN = named(
            ".internal.actuate",
            ".internal.shell",
            ".internal.ssl",
            ".autoconfigure",
            ".internal.tooling.starter",
            ".internal.mpi",
            ".mpi",
            ".internal.spring",
            ".test");

    /** Ground up. The ways in follow these. */
    private static final List<String> LAYERS = named(
            ".internal.concurrent",
            ".internal.time",
            ".internal.view",
            "",
            ".plan",
            ".internal.cost",
            ".internal.algorithm",
            ".internal.check",
            ".internal.kernel",
            ".internal.memory",
            ".internal.topology",
            ".internal.wire",
            ".internal.net",
            ".internal.link",
            ".internal.link.shm",
            ".internal.link.ucx",
            ".internal.link.socket",
            ".internal.transport",
            ".internal.engine..",
            ".internal.flight",
            ".internal.config",
            ".internal.bootstrap",
            ".internal.group",
            ".internal.recovery",
            ".internal.jobs",
            ".internal.elastic",
            ".internal.world",
            ".internal.inspect",
            ".internal.tooling",
            ".internal.testing",
            ".internal.json",
            ".internal.hazelcast.member",
            ".internal.hazelcast.rendezvous");

    private static final JavaClasses CLASSES = LibraryClasses.ALL.that(
            JavaClass.Predicates.resideOutsideOfPackages("dev.collectives.ucx..", "dev.collectives.cuda.."));

    @Test
    void everyPackageHasItsPlace() {
        assertThat(CLASSES.stream()
                        .map(type -> type.getPackageName().replaceFirst("\\.engine.*", ".engine.."))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(all());
    }

    @Test
    void aPackageUsesOnlyThoseBeforeIt() {
        List<String> order = all();
        for (int i = 0; i < order.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAPackage(order.get(i))
                    // Its builder is the one way from the API into the implementation.
                    .and()
                    .haveNameNotMatching("dev.collectives.CollectiveWorld(\\$Builder)?")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(order.subList(i + 1, order.size()).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void onlyTheWaysInUseSpring() {
        onlyUsedBy("org.springframework..", WAYS_IN);
    }

    @Test
    void onlyDiscoveryAndItsWiringUseHazelcast() {
        onlyUsedBy("com.hazelcast..", named(".internal.hazelcast..", ".autoconfigure"));
    }

    private static void onlyUsedBy(String library, List<String> users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(users.toArray(String[]::new))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(CLASSES);
    }

    private static List<String> all() {
        return Stream.concat(LAYERS.stream(), WAYS_IN.stream()).toList();
    }

    private static List<String> named(String... suffixes) {
        return Stream.of(suffixes).map(suffix -> "dev.collectives" + suffix).toList();
    }
}

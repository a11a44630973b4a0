package dev.collectives.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Starts Spark on loopback alone. */
final class Sparks {
    private Sparks() {}

    static SparkConf conf(String master) {
        return new SparkConf()
                .setMaster(master)
                .setAppName("test")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.sql.warehouse.dir", "target/warehouse");
    }

    static SparkSession start(SparkConf conf) {
        return SparkSession.builder().config(conf).getOrCreate();
    }

    /**
     * Returns the settings of two executor JVMs. As in a user's job, Spark's jars are on their class path, and the
     * library comes with the application's.
     */
    static SparkConf twoExecutors() throws IOException {
        Path home = Path.of(System.getenv("SPARK_HOME"));
        Path jars = Files.createDirectories(home.resolve("jars"));
        Files.writeString(home.resolve("RELEASE"), "");
        List<String> application = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path path = Path.of(entry);
            String name = path.getFileName().toString();
            if (Files.isDirectory(path)) {
                application.add(jarOf(path, home.resolve("classes-" + application.size() + ".jar")));
            } else if (name.matches("(collectives|ucx-bridge|cuda-bridge|jucx)-.*")) {
                application.add(entry);
            } else if (!Files.exists(jars.resolve(name))) {
                Files.createSymbolicLink(jars.resolve(name), path);
            }
        }
        return conf("local-cluster[2,1,1024]")
                .set("spark.jars", String.join(",", application))
                .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1");
    }

    static String jarOf(Path classes, Path jar) {
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "-c0f", jar.toString(), "-C", classes.toString(), "."))
                .isZero();
        return jar.toString();
    }
}

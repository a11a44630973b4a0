package dev.collectives.ucx;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** Gives the versions that this jar was built with, without loading any native code. */
public final class BuildVersions {
    private static final Properties VERSIONS = read();

    private BuildVersions() {}

    /** Returns the project's release, which all its jars share. */
    public static String library() {
        return VERSIONS.getProperty("library");
    }

    public static String jucx() {
        return VERSIONS.getProperty("jucx");
    }

    private static Properties read() {
        try (InputStream in = requireNonNull(BuildVersions.class.getResourceAsStream("build.properties"))) {
            Properties versions = new Properties();
            versions.load(in);
            return versions;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

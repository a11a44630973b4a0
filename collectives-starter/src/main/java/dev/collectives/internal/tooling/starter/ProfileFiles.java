package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.json.ProfileFile;
import java.io.IOException;
import java.nio.file.Path;
import tools.jackson.databind.json.JsonMapper;

/** Checks and writes the files of tuning profiles. */
public final class ProfileFiles {
    private ProfileFiles() {}

    /** Throws {@link IllegalArgumentException} with the reason if the file is missing, damaged or too new. */
    public static void check(Path file) {
        ProfileFile.read(file);
    }

    /** Replaces the file with the profile that a {@link dev.collectives.internal.tooling.ProfileBuilder} has made. */
    public static void write(String measured, Path file) throws IOException {
        ProfileFile.write(parse(measured), file);
    }

    /**
     * Adds a measured profile to an existing file, and keeps what the file holds of other worlds.
     *
     * @throws IllegalArgumentException if the file fails {@link #check}. It is then left as it is
     */
    public static void merge(String measured, Path file) throws IOException {
        ProfileFile.write(ProfileMerge.of(ProfileFile.read(file), parse(measured)), file);
    }

    private static Profile parse(String measured) {
        return JsonMapper.shared().readValue(measured, Profile.class);
    }
}

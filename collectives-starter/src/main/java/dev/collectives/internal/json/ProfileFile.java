package dev.collectives.internal.json;

import dev.collectives.internal.cost.Profile;
import dev.collectives.plan.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads and writes a {@link Profile} as JSON. The names of the record components are the format, so renaming one needs
 * a new version.
 */
public final class ProfileFile {
    public static final int VERSION = 1;

    private static final long MAX_FILE_BYTES = 16 << 20;
    private static final double MAX_VALUE = 1e15;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private ProfileFile() {}

    /** Throws {@link IllegalArgumentException} with the reason if the file is missing, damaged or too new. */
    public static Profile read(Path file) {
        try {
            if (Files.size(file) > MAX_FILE_BYTES) {
                throw new IllegalArgumentException("it is too large to be a profile");
            }
            return parse(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("there is no such file", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("it cannot be read (" + e.getMessage() + ")", e);
        }
    }

    /** Replaces the file atomically, so that a rank that starts meanwhile never reads half a profile. */
    public static void write(Profile profile, Path file) throws IOException {
        ObjectNode document = JSON.createObjectNode().put("version", VERSION);
        document.setAll(JSON.<ObjectNode>valueToTree(profile));
        Path draft = file.resolveSibling(file.getFileName() + "." + UUID.randomUUID());
        Files.writeString(draft, document.toPrettyString() + "\n");
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static Profile parse(byte[] bytes) {
        try {
            if (!(JSON.readTree(bytes) instanceof ObjectNode document)
                    || !document.path("version").isInt()) {
                throw new IllegalArgumentException("it is no profile, since it has no version");
            }
            int version = document.remove("version").intValue();
            if (version != VERSION) {
                throw new IllegalArgumentException(
                        "it has version %d, and this release reads version %d".formatted(version, VERSION));
            }
            requireFigures("", document);
            Profile profile = JSON.treeToValue(document, Profile.class);
            require(profile.transfers().cacheBytes() > 0, "transfers.cacheBytes is 0");
            profile.timings().forEach(ProfileFile::requireKnownOperation);
            profile.timings().forEach(ProfileFile::requireRising);
            return profile;
        } catch (JacksonException e) {
            String line = e.getLocation() == null || e.getLocation().getLineNr() < 1
                    ? ""
                    : " at line " + e.getLocation().getLineNr();
            throw new IllegalArgumentException(
                    "it is damaged" + line + " ("
                            + e.getOriginalMessage().lines().findFirst().orElse("") + ")",
                    e);
        }
    }

    private static void requireFigures(String path, JsonNode node) {
        boolean isName = path.endsWith(".operation") || path.endsWith(".algorithm");
        boolean isFigure = node.isNumber() && node.doubleValue() >= 0 && node.doubleValue() <= MAX_VALUE;
        require(
                isName ? node.isString() : node.isContainer() || node.isBoolean() || isFigure,
                path.replaceFirst("^\\.", "") + " is " + node);
        node.properties().forEach(field -> requireFigures(path + "." + field.getKey(), field.getValue()));
        if (node.isArray()) {
            node.forEach(item -> requireFigures(path, item));
        }
    }

    /** Only the operation is checked. The algorithm may be a user's planner that this application does not have. */
    private static void requireKnownOperation(Profile.Timing timing) {
        List<String> known =
                Stream.of(Operation.values()).map(ProfileFile::inCamelCase).toList();
        require(
                known.contains(timing.operation()),
                "the operation '" + timing.operation() + "' is none of " + String.join(", ", known));
    }

    private static String inCamelCase(Operation operation) {
        return Pattern.compile("_(.)")
                .matcher(operation.name().toLowerCase(Locale.ROOT))
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }

    private static void requireRising(Profile.Timing timing) {
        List<Long> sizes = timing.bytes();
        require(
                !sizes.isEmpty()
                        && sizes.size() == timing.nanos().size()
                        && sizes.getFirst() > 0
                        && sizes.equals(sizes.stream().sorted().distinct().toList()),
                "the timing of " + timing.algorithm() + " needs rising sizes, and a time for each");
    }

    private static void require(boolean sound, String otherwise) {
        if (!sound) {
            throw new IllegalArgumentException("it is damaged (" + otherwise + ")");
        }
    }
}

package dev.collectives.internal.json;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.config.JsonSupport;
import dev.collectives.internal.config.NoCodec;
import dev.collectives.internal.cost.Profile;
import java.nio.file.Path;
import tools.jackson.databind.json.JsonMapper;

/** Gives the core its JSON features. The core finds this class with {@link java.util.ServiceLoader}. */
public final class JacksonSupport implements JsonSupport {
    private static final String CANNOT_START =
            "Jackson 3 cannot start with the jackson-annotations on the class path, as under Spring Boot 3.5";
    private static final String FIX = "the Maven property jackson-bom.version to 2.21.0 or later";

    /** Returns the JSON codec, or one that refuses every object and says why if Jackson cannot start. */
    @Override
    public ObjectCodec codec() {
        return canStart()
                ? new JsonCodec()
                : new NoCodec("Objects cannot be sent: %s. Define an ObjectCodec bean, or set %s."
                        .formatted(CANNOT_START, FIX));
    }

    @Override
    public Profile readProfile(Path file) {
        if (!canStart()) {
            throw new IllegalArgumentException("%s, unless you set %s".formatted(CANNOT_START, FIX));
        }
        return ProfileFile.read(file);
    }

    @Override
    public String write(Object report) {
        return JsonMapper.shared().writeValueAsString(report);
    }

    /**
     * An application's dependency management can pin the annotations, which Jackson 2 and 3 share, to a release that is
     * too old. This initializes the one class that lists them, since a whole mapper takes long to build.
     */
    private static boolean canStart() {
        try {
            Class.forName("tools.jackson.databind.introspect.JacksonAnnotationIntrospector");
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}

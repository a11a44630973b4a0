package dev.collectives.internal.config;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.cost.Profile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceLoader;

/** The features that need a JSON library. The core has none, so the starter provides them as a service. */
public interface JsonSupport {
    /** Returns the service, or nothing if the starter is not on the class path. */
    static Optional<JsonSupport> find() {
        return ServiceLoader.load(JsonSupport.class, JsonSupport.class.getClassLoader())
                .findFirst();
    }

    /** Returns the codec of a world that was given none. */
    static ObjectCodec defaultCodec() {
        return find().map(JsonSupport::codec).orElse(NoCodec.INSTANCE);
    }

    ObjectCodec codec();

    /** Throws {@link IllegalArgumentException} with the reason if the file is missing, damaged or too new. */
    Profile readProfile(Path file);

    String write(Object report);
}

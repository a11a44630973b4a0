package dev.collectives.internal.json;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.config.JsonSupport;
import dev.collectives.internal.cost.Profile;
import java.nio.file.Path;
import tools.jackson.databind.json.JsonMapper;

/** Gives the core its JSON features. The core finds this class with {@link java.util.ServiceLoader}. */
public final class JacksonSupport implements JsonSupport {
    @Override
    public ObjectCodec codec() {
        return new JsonCodec();
    }

    @Override
    public Profile readProfile(Path file) {
        return ProfileFile.read(file);
    }

    @Override
    public String write(Object report) {
        return JsonMapper.shared().writeValueAsString(report);
    }
}

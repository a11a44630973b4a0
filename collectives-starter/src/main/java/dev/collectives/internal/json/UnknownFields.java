package dev.collectives.internal.json;

import java.lang.reflect.Type;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;

/** Collects the first few fields of one document that their classes do not have. */
final class UnknownFields extends DeserializationProblemHandler {
    private static final int MAX_NAMES = 20;

    private final Set<String> names = new TreeSet<>();

    ObjectReader readerFor(Type type) {
        return Json.MAPPER.readerFor(Json.MAPPER.constructType(type)).withHandler(this);
    }

    Set<String> names() {
        return names;
    }

    @Override
    public boolean handleUnknownProperty(
            DeserializationContext context, JsonParser parser, ValueDeserializer<?> reader, Object bean, String name) {
        Class<?> owner = bean instanceof Class<?> type ? type : bean.getClass();
        // A getter that only computes its value is written, and rightly not read.
        if (names.size() < MAX_NAMES && !JsonProperties.of(owner).names().contains(name)) {
            names.add(owner.getSimpleName() + "." + Refusal.shorten(name));
        }
        parser.skipChildren();
        return true;
    }
}

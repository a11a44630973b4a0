package dev.collectives;

import java.lang.reflect.Type;
import tools.jackson.databind.json.JsonMapper;

/** Lets these tests send objects. The real JSON codec is in the starter, which depends on this module. */
final class TestCodec implements ObjectCodec {
    @Override
    public byte[] encode(Object value, Type type) {
        return JsonMapper.shared().writeValueAsBytes(value);
    }

    @Override
    public Object decode(byte[] bytes, Type type) {
        return JsonMapper.shared().readValue(bytes, JsonMapper.shared().constructType(type));
    }
}

package dev.collectives.internal.json;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;

/**
 * Writes a value that is to be read as another type. There is no equal copy to look for, so it checks that the JSON has
 * all of the value's fields, and that the reader takes each number as it is.
 */
final class Conversion {
    private Conversion() {}

    /** Throws {@link IllegalArgumentException} with the name of the first thing that would be lost. */
    static byte[] write(Object value, Type wanted, UnknownFields unknown) {
        try {
            if (isOfType(value, Json.MAPPER.constructType(wanted))) {
                return RoundTrip.write(value, wanted);
            }
            byte[] json = Json.MAPPER.writeValueAsBytes(value);
            Difference unwritten = new UnwrittenFields().find(value);
            if (unwritten != null) {
                throw Refusal.of(
                        value instanceof Map || value instanceof Collection ? wanted : value.getClass(), unwritten);
            }
            // A misspelt field leaves a primitive without a value. That fails the real reading, once it has been named.
            ObjectReader reader = unknown.readerFor(wanted).without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
            try (JsonParser parser = new ExactNumbers(reader.createParser(json))) {
                reader.readValue(parser);
            }
            return json;
        } catch (JacksonException e) {
            throw Refusal.of(wanted, e);
        } catch (StackOverflowError e) {
            throw Refusal.tooDeep(wanted);
        }
    }

    /** Looks at the elements too, since a list of maps is an instance of any type of list. */
    private static boolean isOfType(@Nullable Object value, JavaType type) {
        if (value == null) {
            return true;
        }
        if (!type.getRawClass().isInstance(value)) {
            return false;
        }
        if (value instanceof Map<?, ?> map && type.isMapLikeType()) {
            return areOfType(map.keySet(), type.getKeyType()) && areOfType(map.values(), type.getContentType());
        }
        return !(value instanceof Collection<?> elements && type.isCollectionLikeType())
                || areOfType(elements, type.getContentType());
    }

    private static boolean areOfType(Collection<?> values, JavaType type) {
        return values.stream().allMatch(value -> isOfType(value, type));
    }

    /** Refuses the numbers that Jackson would round or wrap around. It refuses others that do not fit by itself. */
    private static final class ExactNumbers extends JsonParserDelegate {
        ExactNumbers(JsonParser parser) {
            super(parser);
        }

        @Override
        public byte getByteValue() {
            byte value = super.getByteValue();
            require(value == getIntValue(), "byte");
            return value;
        }

        @Override
        public float getFloatValue() {
            float value = super.getFloatValue();
            require(isWritten(value, Float.toString(value)), "float");
            return value;
        }

        @Override
        public double getDoubleValue() {
            double value = super.getDoubleValue();
            require(isWritten(value, Double.toString(value)), "double");
            return value;
        }

        @Override
        public Number getNumberValue() {
            Number value = super.getNumberValue();
            return value instanceof Double ? Double.valueOf(getDoubleValue()) : value;
        }

        /** The JSON may have either the shortest digits of a number or all of them. */
        private boolean isWritten(double value, String shortest) {
            BigDecimal written = new BigDecimal(getString());
            return Double.isFinite(value)
                    && (written.compareTo(new BigDecimal(shortest)) == 0
                            || written.compareTo(new BigDecimal(value)) == 0
                            || written.compareTo(BigDecimal.valueOf(value)) == 0);
        }

        private void require(boolean exact, String type) {
            if (!exact) {
                throw new StreamReadException(this, "a " + type + " cannot hold the number");
            }
        }
    }
}

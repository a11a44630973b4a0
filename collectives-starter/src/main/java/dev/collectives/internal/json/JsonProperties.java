package dev.collectives.internal.json;

import static java.util.stream.Collectors.toUnmodifiableSet;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;

/**
 * What Jackson writes of a class.
 *
 * @param names the names in the JSON
 * @param fieldNames the names that the same properties have in the class
 * @param otherGetters the getters that have no field of their name
 * @param hasOwnForm whether the class says itself how it is written, with {@code @JsonValue} or a serializer
 */
record JsonProperties(
        Set<String> names, Set<String> fieldNames, List<AnnotatedMember> otherGetters, boolean hasOwnForm) {
    private static final ClassValue<JsonProperties> KNOWN = new ClassValue<>() {
        @Override
        protected JsonProperties computeValue(Class<?> type) {
            return find(Json.MAPPER.constructType(type));
        }
    };

    static JsonProperties of(Class<?> type) {
        return KNOWN.get(type);
    }

    boolean include(Field field) {
        return fieldNames.contains(field.getName());
    }

    private static JsonProperties find(JavaType type) {
        SerializationConfig config = Json.MAPPER.serializationConfig();
        ClassIntrospector classes = config.classIntrospectorInstance();
        BeanDescription bean = classes.introspectForSerialization(type, classes.introspectClassAnnotations(type));
        List<BeanPropertyDefinition> written = bean.findProperties().stream()
                .filter(BeanPropertyDefinition::couldSerialize)
                .toList();
        List<AnnotatedMember> otherGetters = new ArrayList<>();
        written.stream()
                .filter(property -> !property.hasField())
                .forEach(property -> otherGetters.add(property.getAccessor()));
        Optional.ofNullable(bean.findAnyGetter()).ifPresent(otherGetters::add);
        return new JsonProperties(
                written.stream().map(BeanPropertyDefinition::getName).collect(toUnmodifiableSet()),
                written.stream().map(BeanPropertyDefinition::getInternalName).collect(toUnmodifiableSet()),
                List.copyOf(otherGetters),
                bean.findJsonValueAccessor() != null
                        || config.getAnnotationIntrospector().findSerializer(config, bean.getClassInfo()) != null);
    }
}

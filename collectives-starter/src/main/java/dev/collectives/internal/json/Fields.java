package dev.collectives.internal.json;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instance fields of a class and its superclasses.
 *
 * @param state those that must arrive
 * @param excluded those that the class's author keeps from being sent
 * @param opaque whether there are more, which belong to the JDK or to a module that is not open
 */
record Fields(List<Field> state, List<Field> excluded, boolean opaque, boolean definesEquals) {
    private static final ClassValue<Fields> KNOWN = new ClassValue<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            return find(type);
        }
    };

    static Fields of(Object value) {
        return KNOWN.get(value.getClass());
    }

    static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Fields find(Class<?> type) {
        List<Field> state = new ArrayList<>();
        List<Field> excluded = new ArrayList<>();
        // The JDK hides the fields of some of its classes even from reflection.
        boolean opaque = isOfJdk(type) && type != Object.class;
        for (Class<?> owner : lineage(type).toList().reversed()) {
            for (Field field : owner.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) {
                    continue;
                }
                if (isOfJdk(owner) || !field.trySetAccessible()) {
                    opaque = true;
                } else {
                    (isExcluded(field, type) ? excluded : state).add(field);
                }
            }
        }
        boolean definesEquals = Stream.of(type.getMethods())
                .anyMatch(method -> method.getName().equals("equals")
                        && List.of(method.getParameterTypes()).equals(List.of(Object.class))
                        && method.getDeclaringClass() != Object.class);
        return new Fields(List.copyOf(state), List.copyOf(excluded), opaque, definesEquals);
    }

    /** Returns whether the class is or extends one of the JDK's that is not abstract, other than {@link Object}. */
    static boolean buildsOnJdkClass(Class<?> type) {
        return lineage(type).anyMatch(owner -> isOfJdk(owner) && !Modifier.isAbstract(owner.getModifiers()));
    }

    private static Stream<Class<?>> lineage(Class<?> type) {
        return Stream.iterate(type, owner -> owner != null && owner != Object.class, Class::getSuperclass);
    }

    /** It goes by the loader, so that the outcome does not depend on which packages a process has opened. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    private static boolean isExcluded(Field field, Class<?> type) {
        String name = field.getName();
        return Modifier.isTransient(field.getModifiers())
                || isIgnored(field)
                || field.getType().isAnnotationPresent(JsonIgnoreType.class)
                || lineage(type).anyMatch(owner -> isIgnoredBy(owner, name));
    }

    private static boolean isIgnoredBy(Class<?> owner, String name) {
        JsonIgnoreProperties listed = owner.getAnnotation(JsonIgnoreProperties.class);
        return (listed != null && List.of(listed.value()).contains(name))
                || Stream.of(owner.getDeclaredMethods())
                        .filter(Fields::isIgnored)
                        .anyMatch(method -> Stream.of("", "get", "is", "set")
                                .anyMatch(prefix -> method.getName().equalsIgnoreCase(prefix + name)));
    }

    private static boolean isIgnored(AnnotatedElement member) {
        JsonIgnore mark = member.getAnnotation(JsonIgnore.class);
        return mark != null && mark.value();
    }
}

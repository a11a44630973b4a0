package dev.collectives.internal.hazelcast.member;

import com.hazelcast.config.ClassFilter;
import java.util.Set;

/**
 * Lets an embedded member deserialize only the exceptions and enums of the JDK and of Hazelcast.
 *
 * <p>Refusing these too would stall the cluster, because members ask for a retry with a serialized exception, and begin
 * a merge with a serialized enum.
 */
final class DeserializationAllowList extends ClassFilter {
    private static final Set<String> EXCEPTION_FIELD_TYPES = Set.of(
            "java.lang.StackTraceElement",
            "[Ljava.lang.StackTraceElement;",
            "java.util.ArrayList",
            "java.util.Collections$EmptyList",
            "com.hazelcast.version.MemberVersion");

    DeserializationAllowList() {
        setClasses(EXCEPTION_FIELD_TYPES);
    }

    @Override
    public boolean isListed(String name) {
        boolean known = name.startsWith("java.") || name.startsWith("com.hazelcast.");
        return super.isListed(name) || (known && isExceptionOrEnum(name));
    }

    private static boolean isExceptionOrEnum(String name) {
        try {
            Class<?> type = Class.forName(name, false, ClassFilter.class.getClassLoader());
            return Throwable.class.isAssignableFrom(type) || Enum.class.isAssignableFrom(type);
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }
}

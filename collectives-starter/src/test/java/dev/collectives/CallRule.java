package dev.collectives;

import com.tngtech.archunit.core.domain.AccessTarget.CodeUnitAccessTarget;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Forbids calls of some methods, and references to them, to all classes but those that have a stated reason.
 *
 * @param forbidden says whether a call breaks the rule
 */
record CallRule(String description, Predicate<JavaAccess<?>> forbidden, List<Exemption> exemptions) {
    /** Lets one class, with those nested in it, make the calls that match. */
    record Exemption(String simpleName, Predicate<JavaAccess<?>> calls, String reason) {
        boolean covers(JavaAccess<?> call) {
            return call.getOriginOwner().getName().matches(".*\\." + simpleName + "(\\$.*)?") && calls.test(call);
        }
    }

    /**
     * Matches the methods of a type and of its subtypes.
     *
     * @param signature a regular expression for text such as {@code get(long,TimeUnit)}. A constructor is {@code new}
     */
    static Predicate<JavaAccess<?>> call(Class<?> owner, String signature) {
        Pattern pattern = Pattern.compile(signature);
        return access -> access.getTarget() instanceof CodeUnitAccessTarget target
                && pattern.matcher(signatureOf(target)).matches()
                && target.getOwner().isAssignableTo(owner);
    }

    static Predicate<JavaAccess<?>> anyOf(List<Predicate<JavaAccess<?>>> calls) {
        return access -> calls.stream().anyMatch(call -> call.test(access));
    }

    /** Matches a call whose class does not also make the other call. */
    static Predicate<JavaAccess<?>> without(Predicate<JavaAccess<?>> call, Predicate<JavaAccess<?>> other) {
        return call.and(
                access -> access.getOriginOwner().getAccessesFromSelf().stream().noneMatch(other));
    }

    List<JavaAccess<?>> violationsIn(JavaClasses classes) {
        return forbiddenCalls(classes)
                .filter(call -> exemptions.stream().noneMatch(exemption -> exemption.covers(call)))
                .toList();
    }

    List<Exemption> needlessExemptionsIn(JavaClasses classes) {
        List<JavaAccess<?>> calls = forbiddenCalls(classes).toList();
        return exemptions.stream()
                .filter(exemption -> calls.stream().noneMatch(exemption::covers))
                .toList();
    }

    @Override
    public String toString() {
        return description;
    }

    private Stream<JavaAccess<?>> forbiddenCalls(JavaClasses classes) {
        return classes.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(forbidden);
    }

    private static String signatureOf(CodeUnitAccessTarget target) {
        return target.getRawParameterTypes().stream()
                .map(JavaClass::getSimpleName)
                .collect(Collectors.joining(",", target.getName().replace("<init>", "new") + "(", ")"));
    }
}

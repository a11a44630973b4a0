package dev.collectives.autoconfigure;

import dev.collectives.CollectiveJob;
import dev.collectives.internal.jobs.JobCatalog;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;

/**
 * Lists the application's {@link CollectiveJob} beans. Each is created only when first needed, since it may itself
 * submit jobs.
 */
final class JobBeans implements JobCatalog {
    private final ConfigurableListableBeanFactory beans;
    private final SortedSet<String> names;
    private final Map<String, Type> argumentTypes = new ConcurrentHashMap<>();

    JobBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        names = Collections.unmodifiableSortedSet(
                new TreeSet<>(List.of(beans.getBeanNamesForType(CollectiveJob.class, true, false))));
    }

    @Override
    public SortedSet<String> names() {
        return names;
    }

    @Override
    public Type argumentType(String name) {
        Type known = argumentTypes.get(name);
        if (known == null) {
            known = findArgumentType(name);
            argumentTypes.put(name, known);
        }
        return known;
    }

    @Override
    @SuppressWarnings("unchecked") // Its argument is decoded as the type that it declares.
    public CollectiveJob<@Nullable Object, @Nullable Object> job(String name) {
        return beans.getBean(name, CollectiveJob.class);
    }

    /**
     * Looks at the factory method and the target class too, because a lambda and a proxy do not carry their type
     * arguments.
     */
    private Type findArgumentType(String name) {
        Object job = job(name);
        ResolvableType declared = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.NONE;
        Method factory = beans.containsBeanDefinition(name)
                        && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition root
                ? root.getResolvedFactoryMethod()
                : null;
        return Stream.of(
                        factory == null ? ResolvableType.NONE : ResolvableType.forMethodReturnType(factory),
                        declared,
                        ResolvableType.forClass(AopProxyUtils.ultimateTargetClass(job)))
                .map(type -> type.as(CollectiveJob.class).getGeneric(0))
                .filter(argument -> argument.resolve() != null)
                .map(argument ->
                        argument.getType() instanceof ParameterizedType generic ? generic : (Type) argument.toClass())
                .findFirst()
                .orElse(Object.class);
    }
}

package dev.collectives.autoconfigure;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.NamedGroups;
import java.util.Map;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Defines a template for each named group. It runs after all configuration classes, so it sees every name in use. */
final class NamedGroupBeans implements BeanDefinitionRegistryPostProcessor {
    private final Environment environment;

    NamedGroupBeans(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        Map<String, String> properties = Binder.get(environment)
                .bind(CollectivesProperties.PREFIX + ".groups", Bindable.mapOf(String.class, String.class))
                .orElseGet(Map::of);
        for (String name : NamedGroups.of(properties).keySet()) {
            if (registry.isBeanNameInUse(name)) {
                throw new InvalidPropertyException(
                        "collectives.groups.%s would define a bean '%s', but the application has one of that name."
                                .formatted(name, name),
                        "Give the group another name.");
            }
            RootBeanDefinition template = new RootBeanDefinition();
            template.setTargetType(CollectiveTemplate.class);
            template.setFactoryBeanName(CollectivesAutoConfiguration.WORLD);
            template.setFactoryMethodName("template");
            template.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
            registry.registerBeanDefinition(name, template);
        }
    }
}

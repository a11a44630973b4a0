package dev.collectives.autoconfigure;

import java.util.List;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/** Finds mistyped property names, which Spring would silently ignore. It does not look at environment variables. */
final class UnknownProperties {

    private UnknownProperties() {}

    static List<String> in(Environment environment) {
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        try {
            Binder.get(environment)
                    .bind(CollectivesProperties.PREFIX, Bindable.of(CollectivesProperties.class), strict);
            return List.of();
        } catch (BindException e) {
            return e.getCause() instanceof UnboundConfigurationPropertiesException unbound
                    ? unbound.getUnboundProperties().stream()
                            .map(property -> property.getName().toString())
                            .toList()
                    : List.of();
        }
    }
}

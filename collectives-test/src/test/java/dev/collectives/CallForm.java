package dev.collectives;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;

/** Lets a test that is written with blocking calls make them in each of the three forms. */
enum CallForm {
    BLOCKING,
    ASYNC,
    PERSISTENT;

    /** Returns a proxy of the template that makes every void operation in this form, and awaits it. */
    @SuppressWarnings("unchecked")
    <T extends CollectiveTemplate> T of(T template) {
        Class<?> type = template instanceof NeighborGroup ? NeighborGroup.class : CollectiveTemplate.class;
        return (T) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
            try {
                return invoke(template, method, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private Object invoke(CollectiveTemplate template, Method method, Object[] arguments)
            throws ReflectiveOperationException {
        if (this == BLOCKING
                || method.getReturnType() != void.class
                || Set.of("close", "abort").contains(method.getName())) {
            return method.invoke(template, arguments);
        }
        Method counterpart = NeighborOperations.class.getMethod(method.getName(), method.getParameterTypes());
        if (this == ASYNC) {
            ((CollectiveRequest) counterpart.invoke(template.async(), arguments)).await();
        } else {
            try (PersistentCollective call =
                    (PersistentCollective) counterpart.invoke(template.persistent(), arguments)) {
                call.start();
                call.await();
            }
        }
        return null;
    }
}

package dev.collectives.autoconfigure;

import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/** Hides the cluster's secret, in any spelling of its name, even from endpoints that are told to show values. */
final class SecretMask implements SanitizingFunction {
    @Override
    public SanitizableData apply(SanitizableData data) {
        boolean secret = data.getKey().replaceAll("[._-]", "").equalsIgnoreCase("collectivesclustersecret");
        return secret ? data.withSanitizedValue() : data;
    }
}

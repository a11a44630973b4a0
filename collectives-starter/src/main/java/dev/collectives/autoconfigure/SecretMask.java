package dev.collectives.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/** Hides the cluster's secret, under any spelling of its name and inside any other value, even from endpoints that are told to show values. */
final class SecretMask implements SanitizingFunction {
    private final @Nullable String secret;

    SecretMask(@Nullable String secret) {
        this.secret = secret;
    }

    @Override
    public SanitizableData apply(SanitizableData data) {
        boolean isNamed = data.getKey().replaceAll("[._-]", "").equalsIgnoreCase("collectivesclustersecret");
        boolean isInside = secret != null
                && !secret.isBlank()
                && String.valueOf(data.getValue()).contains(secret.strip());
        return isNamed || isInside ? data.withSanitizedValue() : data;
    }
}

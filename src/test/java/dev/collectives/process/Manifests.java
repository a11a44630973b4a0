package dev.collectives.process;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the YAML files in {@code docker} and {@code config}. */
final class Manifests {
    private Manifests() {}

    static JsonNode read(String file) throws IOException {
        LoaderOptions strict = new LoaderOptions();
        strict.setAllowDuplicateKeys(false);
        Object content = new Yaml(strict).load(Files.readString(Commands.CHECKOUT.resolve(file)));
        return JsonMapper.shared().valueToTree(content);
    }

    static JsonNode kubernetes(String name) throws IOException {
        return read("docker/kubernetes/" + name + ".yaml");
    }

    static JsonNode container() throws IOException {
        return kubernetes("statefulset").requiredAt("/spec/template/spec/containers/0");
    }

    /** Returns the port ranges that the network policy opens, each as {@code first-last}. */
    static List<String> openPorts() throws IOException {
        return kubernetes("network-policy")
                .requiredAt("/spec/ingress")
                .valueStream()
                .flatMap(rule -> rule.required("ports").valueStream())
                .map(open -> open.required("port").asInt() + "-"
                        + open.path("endPort").asInt(open.required("port").asInt()))
                .toList();
    }
}

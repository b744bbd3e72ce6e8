package dev.fleetgate.gateway.discovery;

import dev.fleetgate.policies.value.Json;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Words the {@code config} of an Argo CD cluster Secret as a kubeconfig. */
final class ArgoCdConfig {
  private ArgoCdConfig() {}

  /** Throws {@link JacksonException} if the config is not JSON. */
  static String asKubeconfig(String server, String json) {
    Value config = json.isEmpty() ? MapValue.EMPTY : Json.parse(json);
    Value tls = config.at("tlsClientConfig");
    MapValue cluster =
        MapValue.builder()
            .put("server", server)
            .put("certificate-authority-data", tls.at("caData"))
            .put("insecure-skip-tls-verify", tls.at("insecure"))
            .put("tls-server-name", tls.at("serverName"))
            .put("proxy-url", config.at("proxyUrl"))
            .build();
    MapValue user =
        MapValue.builder()
            .put("token", config.at("bearerToken"))
            .put("username", config.at("username"))
            .put("password", config.at("password"))
            .put("client-certificate-data", tls.at("certData"))
            .put("client-key-data", tls.at("keyData"))
            .put(
                "exec",
                config.at("awsAuthConfig").isNull()
                    ? plugin(config.at("execProviderConfig"))
                    : aws(config.at("awsAuthConfig")))
            .build();
    return Json.text(
        MapValue.builder()
            .put("current-context", "argocd")
            .put("clusters", only("cluster", cluster))
            .put("users", only("user", user))
            .put(
                "contexts",
                only(
                    "context",
                    MapValue.builder().put("cluster", "argocd").put("user", "argocd").build()))
            .build());
  }

  private static ListValue only(String type, MapValue content) {
    return ListValue.of(MapValue.builder().put("name", "argocd").put(type, content).build());
  }

  private static Value plugin(Value provider) {
    if (!(provider instanceof MapValue exec)) {
      return provider;
    }
    List<Value> variables = new ArrayList<>();
    if (exec.at("env") instanceof MapValue env) {
      env.forEach(
          (name, value) ->
              variables.add(MapValue.builder().put("name", name).put("value", value).build()));
    }
    return exec.with("env", ListValue.copyOf(variables));
  }

  /** Argo CD has a program of its own for this; the AWS command line gives the same token. */
  private static Value aws(Value settings) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "eks",
                "get-token",
                "--output=json",
                "--cluster-name=" + settings.at("clusterName").text()));
    if (!settings.at("roleARN").text().isEmpty()) {
      arguments.add("--role-arn=" + settings.at("roleARN").text());
    }
    if (!settings.at("profile").text().isEmpty()) {
      arguments.add("--profile=" + settings.at("profile").text());
    }
    return MapValue.builder()
        .put("apiVersion", "client.authentication.k8s.io/v1beta1")
        .put("command", "aws")
        .put("args", ListValue.ofStrings(arguments))
        .build();
  }
}

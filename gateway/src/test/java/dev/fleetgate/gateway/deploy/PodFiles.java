package dev.fleetgate.gateway.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Lays out a Pod's volumes below a folder, as a kubelet would in a container. Paths move below that
 * folder, and addresses to loopback.
 */
record PodFiles(ControlPlane api, String namespace, Workspace root) {
  private static final String ACCOUNT = "var/run/secrets/kubernetes.io/serviceaccount/";

  /** Gives the first container's arguments. */
  List<String> mount(JsonNode pod) throws IOException {
    JsonNode container = pod.at("/containers/0");
    for (JsonNode mount : container.path("volumeMounts")) {
      String folder = mount.path("mountPath").asString().substring(1);
      Files.createDirectories(root.folder().resolve(folder));
      for (JsonNode volume : pod.path("volumes")) {
        if (volume.path("name").equals(mount.path("name"))) {
          files(volume).forEach((name, text) -> root.write(folder + "/" + name, text));
        }
      }
    }
    if (pod.path("automountServiceAccountToken").asBoolean()) {
      String account = "serviceaccounts/" + pod.path("serviceAccountName").asString();
      root.write(
          ACCOUNT + "token",
          api.post(path(account + "/token"), "{}").orFail().json().at("/status/token").asString());
      root.write(ACCOUNT + "ca.crt", Files.readString(api.certificateAuthority()));
    }
    return container.path("args").valueStream().map(each -> moved(each.asString())).toList();
  }

  private Map<String, String> files(JsonNode volume) {
    Map<String, String> files = new HashMap<>();
    if (volume.has("configMap")) {
      api.get(path("configmaps/" + volume.at("/configMap/name").asString()))
          .orFail()
          .json()
          .path("data")
          .forEachEntry((name, text) -> files.put(name, moved(text.asString())));
    }
    if (volume.has("secret")) {
      Response secret = api.get(path("secrets/" + volume.at("/secret/secretName").asString()));
      if (secret.succeeded() || !volume.at("/secret/optional").asBoolean(false)) {
        secret
            .orFail()
            .json()
            .path("data")
            .forEachEntry(
                (name, data) ->
                    files.put(
                        name, new String(Base64.getDecoder().decode(data.asString()), UTF_8)));
      }
    }
    return files;
  }

  private String path(String object) {
    return "/api/v1/namespaces/" + namespace + "/" + object;
  }

  private String moved(String text) {
    return text.replaceAll(
            "/(etc/fleetgate|var/lib/fleetgate|var/run/secrets)/", root.folder() + "$0")
        .replace("https://kubernetes.default.svc", api.url().toString())
        .replace("$(POD_IP)", "127.0.0.1")
        .replaceAll("host: \"(0.0.0.0|::)\"", "host: 127.0.0.1")
        .replaceAll("port: (8443|8080)", "port: 0");
  }
}

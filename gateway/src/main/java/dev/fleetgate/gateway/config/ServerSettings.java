package dev.fleetgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.files.Folder;
import dev.fleetgate.policies.kubernetes.Names;
import dev.fleetgate.policies.source.Field;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of the configuration that takes effect only at a start.
 *
 * @param publicHost the host by which clusters reach the admission port
 * @param tls null to use a certificate of the gateway's own
 * @param leaseNamespace null if there is only one replica
 */
public record ServerSettings(
    Path stateDir,
    Listener admission,
    String publicHost,
    @Nullable TlsFiles tls,
    Listener admin,
    @Nullable String leaseNamespace) {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String STATE_DIR = "stateDir";

  /** Port 0 picks a free one. */
  public record Listener(String host, int port) {
    static Listener read(Field field, int defaultPort) {
      Field host = field.get("host");
      return new Listener(
          host.present() ? host.requiredString() : LOOPBACK,
          field.get("port").integer(0, 65_535, defaultPort));
    }
  }

  public record TlsFiles(Path certFile, Path keyFile) {}

  static ServerSettings read(Field root, Folder folder) {
    Field admission = root.get("admission").keys("host", "port", "url", "tls");
    Field tls = admission.get("tls").keys("certFile", "keyFile");
    Listener listener = Listener.read(admission, 8443);
    return new ServerSettings(
        stateDir(root, folder),
        listener,
        admission.get("url").present() ? hostOf(admission.get("url")) : listener.host(),
        admission.has("tls")
            ? new TlsFiles(folder.resolve(tls.get("certFile")), folder.resolve(tls.get("keyFile")))
            : null,
        Listener.read(root.get("admin").keys("host", "port"), 8080),
        root.has("replicas")
            ? leaseNamespace(root.get("replicas").keys("leaseNamespace").get("leaseNamespace"))
            : null);
  }

  private static String leaseNamespace(Field field) {
    if (field.present() && !Names.isDnsLabel(field.string())) {
      field.error("must be a namespace's name");
    }
    return field.present() ? field.string() : "kube-system";
  }

  /** The settings of a file that has errors, if none of them is in this part. */
  public static Optional<ServerSettings> salvage(Path path, SourceFile file) {
    Problems problems = new Problems();
    Field root = Config.document(file, problems);
    ServerSettings settings = root == null ? null : read(root, new Folder(path));
    return problems.hasErrors() ? Optional.empty() : Optional.ofNullable(settings);
  }

  /** Where the last good state of a file lies, even if the file no longer parses. */
  public static Path salvageStateDir(Path path, SourceFile file) {
    Field root = Config.document(file, new Problems());
    if (root == null) {
      String line =
          new String(file.content(), UTF_8)
              .lines()
              .filter(each -> each.startsWith(STATE_DIR + ":"))
              .findFirst()
              .orElse("");
      root = Config.document(new SourceFile(STATE_DIR, line.getBytes(UTF_8)), new Problems());
    }
    return stateDir(root, new Folder(path));
  }

  private static Path stateDir(@Nullable Field root, Folder folder) {
    return root != null && root.get(STATE_DIR).present()
        ? folder.resolve(root.get(STATE_DIR))
        : folder.resolve("state");
  }

  private static String hostOf(Field field) {
    String rule =
        "must be an https URL without user, query or fragment, such as https://fleetgate.example.com:8443";
    try {
      URI url = new URI(field.string());
      if ("https".equals(url.getScheme())
          && url.getHost() != null
          && url.getUserInfo() == null
          && url.getQuery() == null
          && url.getFragment() == null) {
        return url.getHost().replaceAll("[\\[\\]]", "");
      }
      field.error(rule);
    } catch (URISyntaxException error) {
      field.error(rule);
    }
    return LOOPBACK;
  }
}

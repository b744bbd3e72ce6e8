package dev.fleetgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that take effect only at startup, except {@code hostCluster} and {@code providers},
 * which reload.
 *
 * @param leaseNamespace null if there is only one replica
 * @param peers the admin ports whose answers are merged with this replica's
 */
public record ServerSettings(
    Path stateDir,
    Admission admission,
    Admin admin,
    @Nullable String leaseNamespace,
    List<URI> peers,
    HistorySettings history,
    ProviderSettings providers) {
  /** The limit on peer URLs, and also on the addresses that they resolve to. */
  public static final int MAX_PEERS = 32;

  private static final Duration DEFAULT_WARM_UP = Duration.ofSeconds(1);
  private static final Duration MAX_WARM_UP = Duration.ofSeconds(60);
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

  /**
   * The admission port.
   *
   * @param url how clusters reach it, without a trailing slash; null if it is not configured
   * @param warmUp how long the route is warmed up before the gateway is ready
   * @param stopDelay how long it keeps serving, while not ready, after it is told to stop
   */
  public record Admission(
      Listener listener,
      @Nullable URI url,
      Tls tls,
      Home home,
      Duration warmUp,
      Duration stopDelay) {
    /** The host that a generated certificate covers. */
    public String publicHost() {
      return url == null ? listener.host() : url.getHost().replaceAll("[\\[\\]]", "");
    }
  }

  /**
   * Where the gateway itself runs.
   *
   * @param namespace empty if it is in no cluster
   * @param cluster the name of the cluster that hosts it; empty if the file does not say
   * @param kubeconfig leads to that cluster
   */
  public record Home(String namespace, String cluster, @Nullable Path kubeconfig) {
    public static final Home NONE = new Home("", "", null);

    /** Takes {@code cluster} from a reloaded configuration. */
    public Home withClusterOf(Home later) {
      return new Home(namespace, later.cluster, kubeconfig);
    }

    static Home read(Field admission, Folder folder) {
      Field cluster = admission.get("hostCluster");
      Field kubeconfig = admission.get("hostKubeconfig");
      if (cluster.present() && kubeconfig.present()) {
        kubeconfig.error("has no use beside hostCluster");
      }
      if (!admission.get("namespace").present()) {
        Stream.of(cluster, kubeconfig)
            .filter(Field::present)
            .forEach(field -> field.error("has no use without namespace"));
        return NONE;
      }
      return new Home(
          ServerSettings.namespace(admission.get("namespace")),
          cluster.present() ? cluster.requiredString() : "",
          kubeconfig.present() ? folder.resolve(kubeconfig) : null);
    }
  }

  /** Where the admission port's certificate comes from. */
  public sealed interface Tls {
    /** A CA that is generated in the state folder issues it. */
    record Generated() implements Tls {}

    /** This CA, which the replicas share, issues it. */
    record SharedAuthority(Path certFile, Path keyFile) implements Tls {}

    /** The user provides it. Without {@code caFile}, API servers use their system roots. */
    record Given(Path certFile, Path keyFile, @Nullable Path caFile) implements Tls {}
  }

  public record Admin(Listener listener, @Nullable Path tokenFile) {}

  /** Whether these differ from the running settings in a way that a reload cannot apply. */
  public boolean needsRestartFrom(ServerSettings running) {
    Home home = admission.home.withClusterOf(running.admission.home);
    Admission asRunning =
        new Admission(
            admission.listener,
            admission.url,
            admission.tls,
            home,
            admission.warmUp,
            admission.stopDelay);
    return !running.equals(
        new ServerSettings(
            stateDir, asRunning, admin, leaseNamespace, peers, history, running.providers));
  }

  static ServerSettings read(Field root, Folder folder) {
    Field admission =
        root.get("admission")
            .keys(
                "host",
                "port",
                "url",
                "tls",
                "ca",
                "namespace",
                "hostCluster",
                "hostKubeconfig",
                "warmUp",
                "stopDelay");
    Field admin = root.get("admin").keys("host", "port", "tokenFile");
    Field leases = root.get("replicas").keys("leaseNamespace", "peers").get("leaseNamespace");
    String leaseNamespace = leases.present() ? namespace(leases) : "kube-system";
    return new ServerSettings(
        stateDir(root, folder),
        new Admission(
            Listener.read(admission, 8443),
            admission.get("url").present() ? url(admission.get("url")) : null,
            tls(admission, folder),
            Home.read(admission, folder),
            warmUp(admission.get("warmUp")),
            Durations.read(admission.get("stopDelay"), Duration.ZERO)),
        new Admin(
            Listener.read(admin, 8080),
            admin.has("tokenFile") ? folder.resolve(admin.get("tokenFile")) : null),
        root.has("replicas") ? leaseNamespace : null,
        peers(root.get("replicas").get("peers")),
        HistorySettings.read(root, folder),
        ProviderSettings.read(root, folder));
  }

  private static Duration warmUp(Field field) {
    Duration length = Durations.read(field, DEFAULT_WARM_UP);
    if (length.compareTo(MAX_WARM_UP) > 0) {
      field.error("may be " + MAX_WARM_UP.toSeconds() + "s at most");
    }
    return length;
  }

  private static List<URI> peers(Field field) {
    List<Field> items = field.list();
    if (items.size() > MAX_PEERS) {
      field.error("may have " + MAX_PEERS + " URLs at most");
    }
    return items.stream().flatMap(item -> Stream.ofNullable(peer(item))).toList();
  }

  private static @Nullable URI peer(Field field) {
    return uri(
        field,
        field.string().replaceFirst("/$", ""),
        url ->
            url.toString().equals("http://" + url.getHost() + ":" + url.getPort())
                && url.getPort() > 0
                && url.getPort() <= 65_535,
        "must be an http URL with only a host and a port, such as http://fleetgate-headless:8080");
  }

  private static Tls tls(Field admission, Folder folder) {
    Field given = admission.get("tls").keys("certFile", "keyFile", "caFile");
    Field shared = admission.get("ca").keys("certFile", "keyFile");
    if (admission.has("tls")) {
      if (admission.has("ca")) {
        shared.error("has no use beside tls; for the CA of a given certificate, set tls.caFile");
      }
      return new Tls.Given(
          folder.resolve(given.get("certFile")),
          folder.resolve(given.get("keyFile")),
          given.has("caFile") ? folder.resolve(given.get("caFile")) : null);
    }
    return admission.has("ca")
        ? new Tls.SharedAuthority(
            folder.resolve(shared.get("certFile")), folder.resolve(shared.get("keyFile")))
        : new Tls.Generated();
  }

  static String namespace(Field field) {
    if (!KubernetesNames.isDnsLabel(field.string())) {
      field.error("must be a namespace's name");
    }
    return field.string();
  }

  /** Reads the settings from a file that has errors elsewhere; empty if they have errors too. */
  public static Optional<ServerSettings> readDespiteErrors(Path path, SourceFile file) {
    Problems problems = new Problems();
    Field root = Config.document(file, problems);
    ServerSettings settings = root == null ? null : read(root, new Folder(path));
    return problems.hasErrors() ? Optional.empty() : Optional.ofNullable(settings);
  }

  /** Finds the state folder, which has the last good state, even if the file no longer parses. */
  public static Path findStateDir(Path path, SourceFile file) {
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

  private static @Nullable URI url(Field field) {
    return uri(
        field,
        field.string().replaceFirst("/+$", ""),
        url ->
            "https".equals(url.getScheme())
                && url.getHost() != null
                && url.getUserInfo() == null
                && url.getQuery() == null
                && url.getFragment() == null,
        "must be an https URL without user, query or fragment, such as https://fleetgate.example.com:8443");
  }

  private static @Nullable URI uri(Field field, String text, Predicate<URI> valid, String rule) {
    try {
      URI url = new URI(text);
      if (valid.test(url)) {
        return url;
      }
      field.error(rule);
    } catch (URISyntaxException error) {
      field.error(rule);
    }
    return null;
  }
}

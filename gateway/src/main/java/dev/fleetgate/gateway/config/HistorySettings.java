package dev.fleetgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code history} section.
 *
 * @param server null for the embedded database
 */
public record HistorySettings(@Nullable Server server, Duration retention) {
  public static final HistorySettings DEFAULT = new HistorySettings(null, Duration.ofDays(400));

  private static final List<String> SSL_MODES =
      List.of("verify-full", "verify-ca", "require", "prefer", "disable");
  private static final String URL_RULE =
      "must be a URL with one host and a database, such as postgresql://fleetgate@db.example.com:5432/fleetgate";
  private static final String NO_PASSWORD =
      "must hold no password, as the configuration is kept with decision records; use passwordFile";

  /** A PostgreSQL server. Its text has no credential, and may be logged. */
  public record Server(
      String host,
      int port,
      String database,
      String user,
      String sslMode,
      @Nullable Path passwordFile,
      @Nullable Path caFile) {
    @Override
    public String toString() {
      return "postgresql://" + host + ":" + port + "/" + database;
    }
  }

  static HistorySettings read(Field root, Folder folder) {
    Field history = root.get("history").keys("url", "passwordFile", "caFile", "retentionDays");
    int days = history.get("retentionDays").integer(1, 36_500, (int) DEFAULT.retention.toDays());
    if (history.get("url").present()) {
      return new HistorySettings(server(history, folder), Duration.ofDays(days));
    }
    Stream.of(history.get("passwordFile"), history.get("caFile"))
        .filter(Field::present)
        .forEach(field -> field.error("has no use without url"));
    return new HistorySettings(null, Duration.ofDays(days));
  }

  /** No error quotes the URL, which may hold a password. */
  private static @Nullable Server server(Field history, Folder folder) {
    Field field = history.get("url");
    URI url = parse(field.value().text());
    if (url == null) {
      field.error(URL_RULE);
      return null;
    }
    Map<String, String> options = options(url);
    String user = options.getOrDefault("user", Objects.toString(url.getUserInfo(), "fleetgate"));
    boolean hasCa = history.has("caFile");
    // A proxy beside the gateway has no certificate for its address, and no network is crossed.
    String sslMode =
        options.getOrDefault(
            "sslmode", Hosts.isLoopback(url.getHost()) && !hasCa ? "prefer" : "verify-full");
    if (options.containsKey("password")
        || Strings.nullToEmpty(url.getRawUserInfo()).contains(":")) {
      field.error(NO_PASSWORD);
    } else if (!Set.of("user", "sslmode").containsAll(options.keySet())) {
      field.error("may have only the parameters user and sslmode; for a CA, set caFile");
    } else if (!SSL_MODES.contains(sslMode)) {
      field.error("must have as its sslmode one of " + String.join(", ", SSL_MODES));
    } else if (hasCa && !sslMode.startsWith("verify-")) {
      history.get("caFile").error("has no use with sslmode=" + sslMode);
    }
    return new Server(
        url.getHost(),
        url.getPort() < 0 ? 5432 : url.getPort(),
        url.getPath().substring(1),
        user,
        sslMode,
        history.has("passwordFile") ? folder.resolve(history.get("passwordFile")) : null,
        hasCa ? folder.resolve(history.get("caFile")) : null);
  }

  private static @Nullable URI parse(String text) {
    try {
      URI url = new URI(text);
      boolean valid =
          ("postgresql".equals(url.getScheme()) || "postgres".equals(url.getScheme()))
              && url.getHost() != null
              && url.getPort() != 0
              && url.getPort() <= 65_535
              && url.getPath().matches("/[^/]+")
              && url.getFragment() == null;
      return valid ? url : null;
    } catch (URISyntaxException malformed) {
      return null;
    }
  }

  private static Map<String, String> options(URI url) {
    Map<String, String> options = new HashMap<>();
    for (String pair :
        Splitter.on('&').omitEmptyStrings().split(Strings.nullToEmpty(url.getRawQuery()))) {
      String[] parts = pair.split("=", 2);
      options.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
    }
    return options;
  }
}

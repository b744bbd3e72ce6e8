package dev.fleetgate.gateway.image.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/**
 * Docker's {@code config.json}, with the wildcards and paths that the kubelet allows in its keys.
 */
final class DockerConfig {
  /**
   * The repositories that a key stands for.
   *
   * @param labels of the host; a star stays within its label, and never covers a port
   * @param path empty for the whole registry
   */
  private record Scope(List<NameGlob> labels, String port, String path) {
    static Scope of(String key) {
      String bare = key.replaceFirst("^https?://", "");
      int slash = (bare + "/").indexOf('/');
      String host = canonical(bare.substring(0, slash));
      String path = CharMatcher.is('/').trimFrom(bare.substring(slash));
      return new Scope(
          labelsOf(host).stream().map(NameGlob::parse).toList(),
          portOf(host),
          path.replaceFirst("^v[12](/|$)", ""));
    }

    boolean hasHost(String host) {
      List<String> given = labelsOf(host);
      return port.equals(portOf(host))
          && given.size() == labels.size()
          && IntStream.range(0, given.size()).allMatch(i -> labels.get(i).matches(given.get(i)));
    }

    boolean hasRepository(String repository) {
      return path.isEmpty() || (repository + "/").startsWith(path + "/");
    }

    boolean hasWildcard() {
      return labels.stream().anyMatch(label -> label.literal().isEmpty());
    }

    private static List<String> labelsOf(String host) {
      return Splitter.on('.').splitToList(host.substring(0, host.length() - portOf(host).length()));
    }

    private static String portOf(String host) {
      int colon = host.lastIndexOf(':');
      return colon > host.lastIndexOf(']') ? host.substring(colon) : "";
    }
  }

  private record Entry(Scope scope, RegistryLogin login) {}

  private static final Comparator<Scope> NARROWEST_FIRST =
      Comparator.comparing(Scope::hasWildcard).thenComparingInt(scope -> -scope.path.length());

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, String> helpers = new HashMap<>();
  private final String store;

  private DockerConfig(MapValue file, Value auths, String source) {
    if (auths instanceof MapValue logins) {
      logins.forEach((key, auth) -> entries.add(new Entry(Scope.of(key), login(auth, source))));
    }
    entries.removeIf(entry -> entry.login.isEmpty());
    entries.sort(Comparator.comparing(Entry::scope, NARROWEST_FIRST));
    if (file.at("credHelpers") instanceof MapValue named) {
      named.forEach(
          (key, helper) ->
              helpers.put(canonical(key.replaceAll("^https?://|/.*", "")), helper.text()));
    }
    this.store = file.at("credsStore").text();
  }

  /**
   * Empty if it is malformed. It also reads the older form, which holds only what is in "auths".
   */
  static Optional<DockerConfig> parse(String text, String source) {
    try {
      return Json.parse(text.replaceFirst("^\uFEFF", "")) instanceof MapValue file
          ? Optional.of(
              new DockerConfig(file, file.get("auths") != null ? file.at("auths") : file, source))
          : Optional.empty();
    } catch (JacksonException | IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  private static RegistryLogin login(Value auth, String source) {
    String pair = new String(Base64.getMimeDecoder().decode(auth.at("auth").text()), UTF_8);
    int colon = pair.indexOf(':');
    if (colon < 0 && !pair.isEmpty()) {
      throw new IllegalArgumentException("auth holds no colon");
    }
    return new RegistryLogin(
        colon < 0 ? auth.at("username").text() : pair.substring(0, colon),
        colon < 0
            ? auth.at("password").text()
            // "echo user:password | base64" leaves a line break.
            : CharMatcher.anyOf("\r\n\0").trimTrailingFrom(pair.substring(colon + 1)),
        auth.at("identitytoken").text(),
        auth.at("registrytoken").text(),
        source);
  }

  private static String canonical(String host) {
    String name = ImageReference.canonicalRegistry(host);
    return name.equals("registry-1.docker.io") ? ImageReference.DOCKER_HUB : name;
  }

  boolean hasLoginAt(String host) {
    return entries.stream().anyMatch(entry -> entry.scope.hasHost(canonical(host)));
  }

  Optional<RegistryLogin> loginFor(String host, String repository) {
    return entries.stream()
        .filter(each -> each.scope.hasHost(canonical(host)) && each.scope.hasRepository(repository))
        .map(Entry::login)
        .findFirst();
  }

  /** The helper that {@code credHelpers} names for this very host; empty if there is none. */
  String helperFor(String host) {
    return helpers.getOrDefault(canonical(host), "");
  }

  /** The names of all helpers that it uses. */
  List<String> helpers() {
    return Stream.concat(helpers.values().stream(), Stream.of(store))
        .filter(name -> !name.isEmpty())
        .distinct()
        .sorted()
        .toList();
  }

  /** The helper for all other hosts; empty if there is none. */
  String store() {
    return store;
  }
}

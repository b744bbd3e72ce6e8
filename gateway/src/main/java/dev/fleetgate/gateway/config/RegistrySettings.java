package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code registries} section.
 *
 * @param credentialHelpers the programs that may run, by the name that a Docker config file uses
 * @param sharedWithTenants the repositories that tenants' policies may read with the gateway's
 *     logins
 * @param caFile trusted for every host, beside the JVM's roots
 * @param hosts by their names; it includes each mirror
 */
public record RegistrySettings(
    @Nullable Path dockerConfig,
    Map<String, String> credentialHelpers,
    List<NameGlob> sharedWithTenants,
    @Nullable Path caFile,
    @Nullable Proxy proxy,
    Map<String, RegistryHost> hosts,
    Duration cacheTtl,
    Duration tagTtl) {
  public static final RegistrySettings DEFAULT =
      new RegistrySettings(
          null,
          Map.of(),
          List.of(),
          null,
          null,
          Map.of(),
          Duration.ofHours(1),
          Duration.ofSeconds(10));

  private static final String HELPER_PREFIX = "docker-credential-";
  private static final Pattern HELPER =
      Pattern.compile("(.*/)?(" + HELPER_PREFIX + ")?([A-Za-z0-9][\\w.-]*)");
  private static final Pattern REPOSITORIES =
      Pattern.compile("([^/]*[.:][^/]*|localhost)(/[a-z0-9._/*-]++)");
  private static final Pattern PROXY =
      Pattern.compile("http://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(?::(\\d{1,5}))?/?");

  /**
   * An HTTP proxy on the way to registries.
   *
   * @param credentialsFile holds {@code USER:PASSWORD}
   * @param blocksPrivateAddresses whether it may be given names that the gateway has not checked
   */
  public record Proxy(
      String host, int port, @Nullable Path credentialsFile, boolean blocksPrivateAddresses) {}

  static RegistrySettings read(Field section, Folder folder) {
    section.keys(
        "dockerConfig",
        "credentialHelpers",
        "sharedWithTenants",
        "caFile",
        "proxy",
        "hosts",
        "cacheTtl",
        "tagTtl");
    if (section.has("credentialHelpers") && !section.has("dockerConfig")) {
      section
          .get("credentialHelpers")
          .error("has no use without dockerConfig, whose credHelpers say when each one runs");
    }
    if (section.has("sharedWithTenants") && !section.has("dockerConfig")) {
      section.get("sharedWithTenants").error("has no use without dockerConfig");
    }
    return new RegistrySettings(
        file(section, "dockerConfig", folder),
        helpers(section.get("credentialHelpers"), folder),
        section.get("sharedWithTenants").list().stream()
            .map(RegistrySettings::repositories)
            .toList(),
        file(section, "caFile", folder),
        section.has("proxy") ? proxy(section.get("proxy"), folder) : null,
        hosts(section.get("hosts"), folder),
        Durations.read(section.get("cacheTtl"), DEFAULT.cacheTtl),
        Durations.read(section.get("tagTtl"), DEFAULT.tagTtl));
  }

  /** A host's entry, or the defaults if it has none. */
  public RegistryHost host(String name) {
    RegistryHost listed = hosts.get(name);
    return listed != null ? listed : RegistryHost.withDefaults(name);
  }

  static @Nullable Path file(Field parent, String key, Folder folder) {
    return parent.has(key) ? folder.resolve(parent.get(key)) : null;
  }

  private static NameGlob repositories(Field item) {
    Matcher parts = REPOSITORIES.matcher(item.requiredString());
    if (!parts.matches() || !RegistryHost.isName(parts.group(1))) {
      item.error(
          "must be a host in full and a path without a tag, such as registry.example.com/base/*");
      return NameGlob.parse("");
    }
    return NameGlob.parse(ImageReference.canonicalRegistry(parts.group(1)) + parts.group(2));
  }

  private static Map<String, RegistryHost> hosts(Field list, Folder folder) {
    Map<String, RegistryHost> hosts = new HashMap<>();
    for (Field item : list.list()) {
      RegistryHost host = RegistryHost.read(item, folder);
      if (hosts.put(host.name(), host) != null) {
        item.get("host").error("\"" + host.name() + "\" is listed twice");
      }
    }
    for (RegistryHost host : List.copyOf(hosts.values())) {
      host.mirrors()
          .forEach(mirror -> hosts.computeIfAbsent(mirror.host(), RegistryHost::withDefaults));
    }
    return Map.copyOf(hosts);
  }

  private static Map<String, String> helpers(Field list, Folder folder) {
    Map<String, String> programs = new HashMap<>();
    for (Field item : list.list()) {
      Matcher parts = HELPER.matcher(item.requiredString());
      if (!parts.matches() || (parts.group(1) != null && parts.group(2) == null)) {
        item.error("must be a name such as ecr-login, or the path of docker-credential-NAME");
      } else {
        String name = parts.group(3);
        programs.put(
            name,
            parts.group(1) == null
                ? HELPER_PREFIX + name
                : folder.resolve(item).toAbsolutePath().toString());
      }
    }
    return Map.copyOf(programs);
  }

  private static @Nullable Proxy proxy(Field proxy, Folder folder) {
    proxy.keys("url", "credentialsFile", "blocksPrivateAddresses");
    Matcher url = PROXY.matcher(proxy.get("url").value().text());
    int port = !url.matches() ? 0 : url.group(2) == null ? 80 : Integer.parseInt(url.group(2));
    if (port < 1 || port > 65_535) {
      proxy
          .get("url")
          .error(
              "must be a URL such as http://proxy.example.com:3128; a user and password go into"
                  + " credentialsFile");
      return null;
    }
    return new Proxy(
        url.group(1).replaceAll("[\\[\\]]", ""),
        port,
        file(proxy, "credentialsFile", folder),
        proxy.get("blocksPrivateAddresses").flag());
  }
}

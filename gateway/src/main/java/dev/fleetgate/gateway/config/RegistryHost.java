package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How a registry, or a host that it sends clients to, is reached.
 *
 * @param name with the port, if images name one
 * @param direct whether to pass by the proxy
 * @param mirrors asked in this order, in place of the registry
 */
public record RegistryHost(
    String name, @Nullable Path caFile, boolean plainHttp, boolean direct, List<Mirror> mirrors) {
  private static final String HOST = "(?:[A-Za-z0-9.-]++|\\[[0-9A-Fa-f:]++])(?::\\d{1,5})?";
  private static final Pattern NAME = Pattern.compile(HOST);
  private static final Pattern MIRROR =
      Pattern.compile("(" + HOST + ")((?:/[a-z0-9][\\w.-]*+)*+)/?");

  /**
   * A registry that serves another's repositories.
   *
   * @param prefix goes before each repository; empty, or ending in a slash
   */
  public record Mirror(String host, String prefix) {}

  static RegistryHost withDefaults(String name) {
    return new RegistryHost(name, null, isLoopback(name), isLoopback(name), List.of());
  }

  static RegistryHost read(Field item, Folder folder) {
    item.keys("host", "caFile", "plainHttp", "direct", "mirrors");
    String name = ImageReference.canonicalRegistry(item.get("host").requiredString());
    if (!name.isEmpty() && !isName(name)) {
      item.get("host")
          .error(
              "must be a host in full, such as registry.example.com:5000, with no scheme, path or wildcard");
    }
    boolean plainHttp =
        item.has("plainHttp")
            ? item.get("plainHttp").flag()
            : isLoopback(name) && !item.has("caFile");
    if (plainHttp && item.has("caFile")) {
      item.get("caFile").error("has no use beside plainHttp");
    }
    return new RegistryHost(
        name,
        RegistrySettings.file(item, "caFile", folder),
        plainHttp,
        item.has("direct") ? item.get("direct").flag() : isLoopback(name),
        item.get("mirrors").list().stream().map(RegistryHost::mirror).toList());
  }

  static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  private static Mirror mirror(Field item) {
    Matcher parts = MIRROR.matcher(item.requiredString());
    if (!parts.matches()) {
      item.error("must be a host with an optional path, such as mirror.example.com/hub");
      return new Mirror("", "");
    }
    String path = parts.group(2);
    return new Mirror(
        ImageReference.canonicalRegistry(parts.group(1)),
        path.isEmpty() ? "" : path.substring(1) + "/");
  }

  private static boolean isLoopback(String name) {
    int colon = name.lastIndexOf(':');
    return Hosts.isLoopback(colon > name.lastIndexOf(']') ? name.substring(0, colon) : name);
  }

  /** Where its images are read: at its mirrors, or else at itself. */
  public List<Mirror> sources() {
    return mirrors.isEmpty() ? List.of(new Mirror(name, "")) : mirrors;
  }
}

package dev.fleetgate.gateway.config;

import com.google.common.base.Splitter;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.model.source.Field;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Git repository, and how to log in to it.
 *
 * @param url holds no credential, and may be logged
 */
public record GitRemote(String url, Login login) {
  /** The files are read anew for each connection. */
  public sealed interface Login {}

  /** For {@code file} and {@code git} URLs. */
  public record Anonymous() implements Login {}

  /** For {@code https} and {@code http} URLs. A {@code usernameFile} overrides the user name. */
  public record Http(
      String username, @Nullable Path usernameFile, @Nullable Path tokenFile, @Nullable Path caFile)
      implements Login {}

  /** For {@code ssh} URLs, and for those like {@code git@host:path}. */
  public record Ssh(Path keyFile, Path knownHostsFile) implements Login {}

  private static final List<String> HTTP_KEYS =
      List.of("username", "usernameFile", "tokenFile", "allowUnencryptedToken", "caFile");
  private static final List<String> SSH_KEYS = List.of("sshKeyFile", "knownHostsFile");
  static final List<String> KEYS =
      Stream.of(List.of("url"), HTTP_KEYS, SSH_KEYS).flatMap(List::stream).toList();

  private static final Pattern SCP_LIKE = Pattern.compile("(?:[\\w.+-]+@)?[\\w.-]{2,}:[^\\s@:]+");
  private static final Pattern WITH_SCHEME =
      Pattern.compile("(https?|ssh|git|file)://(?:([^/]*)@)?([^?#\\p{Cntrl}]+)");
  private static final String URL_RULE =
      "must be a URL such as https://git.example.com/policies.git,"
          + " git@git.example.com:team/policies.git or file:///srv/policies.git";
  private static final String NO_PASSWORD =
      "must hold no password or token, as the configuration is kept with decision records;"
          + " use tokenFile";

  /** Null after an error in the URL. No error quotes the URL, which may hold a password. */
  static @Nullable GitRemote read(Field git, Folder folder) {
    Field field = git.get("url");
    String url = field.value().text();
    Matcher parts = WITH_SCHEME.matcher(url);
    if (!parts.matches()) {
      if (!url.contains("://") && !url.startsWith("file:") && SCP_LIKE.matcher(url).matches()) {
        return new GitRemote(url, ssh(git, folder));
      }
      field.error(URL_RULE);
      return null;
    }
    String scheme = parts.group(1);
    String user = Objects.toString(parts.group(2), "");
    // Some servers take a token as the user name, with no password.
    if (user.contains(":") || (!user.isEmpty() && !scheme.equals("ssh") && !git.has("tokenFile"))) {
      field.error(NO_PASSWORD);
      return null;
    }
    String host = hostOf(url);
    if (scheme.equals("file") ? !url.startsWith("file:///") : host == null) {
      field.error(URL_RULE);
      return null;
    }
    if (scheme.equals("ssh")) {
      return new GitRemote(url, ssh(git, folder));
    }
    boolean unencryptedToken = git.get("allowUnencryptedToken").flag();
    if (host != null && List.of("http", "git").contains(scheme) && !Hosts.isLoopback(host)) {
      if (git.has("tokenFile") && !unencryptedToken) {
        field.error("would send the token unencrypted; use https, or set allowUnencryptedToken");
      } else {
        field.warn("lets anyone on the network path replace the policies; use https or ssh");
      }
    }
    refuse(git, SSH_KEYS, "an ssh");
    if (!scheme.startsWith("http")) {
      refuse(git, HTTP_KEYS, "an https");
      return new GitRemote(url, new Anonymous());
    }
    refuse(git, scheme.equals("http") ? List.of("caFile") : List.of(), "an https");
    return new GitRemote(scheme + "://" + parts.group(3), http(git, user, folder));
  }

  private static Http http(Field git, String userInUrl, Folder folder) {
    for (String key : List.of("username", "usernameFile", "allowUnencryptedToken")) {
      if (git.has(key) && !git.has("tokenFile")) {
        git.get(key).error("has no use without tokenFile");
      }
    }
    if (git.has("username") && git.has("usernameFile")) {
      git.get("username").error("has no use beside usernameFile");
    }
    String otherwise = userInUrl.isEmpty() ? "git" : userInUrl;
    return new Http(
        git.has("username") ? git.get("username").requiredString() : otherwise,
        file(git, "usernameFile", folder),
        file(git, "tokenFile", folder),
        file(git, "caFile", folder));
  }

  private static Ssh ssh(Field git, Folder folder) {
    refuse(git, HTTP_KEYS, "an https");
    return new Ssh(
        folder.resolve(git.get("sshKeyFile")), folder.resolve(git.get("knownHostsFile")));
  }

  private static @Nullable Path file(Field git, String key, Folder folder) {
    return git.has(key) ? folder.resolve(git.get(key)) : null;
  }

  private static void refuse(Field git, List<String> keys, String kindOfUrl) {
    keys.stream()
        .filter(git::has)
        .forEach(key -> git.get(key).error("has no use without " + kindOfUrl + " URL"));
  }

  private static @Nullable String hostOf(String url) {
    try {
      URI parsed = new URI(url.replace(" ", "%20"));
      return parsed.getPort() > 65_535 || parsed.getPath().length() < 2 ? null : parsed.getHost();
    } catch (URISyntaxException malformed) {
      return null;
    }
  }

  /** The last part of the URL, such as {@code policies.git}. Messages name files below it. */
  String name() {
    return Splitter.onPattern("[/:]")
        .omitEmptyStrings()
        .splitToStream(url)
        .filter(part -> !part.startsWith("."))
        .reduce("repository", (earlier, later) -> later);
  }
}

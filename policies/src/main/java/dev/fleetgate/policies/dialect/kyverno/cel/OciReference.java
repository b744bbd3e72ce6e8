package dev.fleetgate.policies.dialect.kyverno.cel;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An image's name, as Kyverno's CEL functions parse it.
 *
 * @param tag empty if there is a digest
 * @param written two references are equal only if they are written alike
 */
record OciReference(String registry, String repository, String tag, String digest, String written)
    implements OpaqueValue {
  static final TypeValue TYPE = new TypeValue("kyverno.image");

  private static final String DOCKER_HUB = "index.docker.io";
  private static final Pattern TAG = Pattern.compile("[\\w.-]{1,128}");
  private static final Pattern REPOSITORY = Pattern.compile("[a-z0-9_./-]{2,255}");
  private static final Pattern DIGEST = Pattern.compile("sha256:[a-f0-9]{64}");

  /** What Go accepts as the host of a URL. */
  private static final Pattern HOST =
      Pattern.compile("\\[[0-9A-Fa-f:.]++]|[\\w!$&'()*+,;=:.~<>\"\\P{ASCII}-]*+");

  /** Throws {@link EvaluationException} for a text that names no image. */
  static OciReference parse(String text) {
    int at = text.indexOf('@');
    OciReference named = tagged(at < 0 ? text : text.substring(0, at), text);
    if (named == null || (at >= 0 && !DIGEST.matcher(text.substring(at + 1)).matches())) {
      throw new EvaluationException("could not parse reference: " + text);
    }
    return at < 0
        ? named
        : new OciReference(named.registry, named.repository, "", text.substring(at + 1), text);
  }

  private static @Nullable OciReference tagged(String text, String written) {
    int colon = text.lastIndexOf(':');
    boolean hasTag = colon > text.lastIndexOf('/');
    String tag = hasTag ? text.substring(colon + 1) : "latest";
    String name = hasTag ? text.substring(0, colon) : text;
    String first = name.substring(0, Math.max(0, name.indexOf('/')));
    boolean hasHost = first.contains(".") || first.contains(":");
    String path = hasHost ? name.substring(first.length() + 1) : name;
    if (!TAG.matcher(tag).matches()
        || !REPOSITORY.matcher(path).matches()
        || (hasHost && !isAuthority(first))) {
      return null;
    }
    String registry = hasHost && !first.equals("docker.io") ? first : DOCKER_HUB;
    boolean official = registry.equals(DOCKER_HUB) && !path.contains("/");
    return new OciReference(registry, official ? "library/" + path : path, tag, "", written);
  }

  private static boolean isAuthority(String text) {
    int colon = text.lastIndexOf(':');
    boolean hasPort = colon > text.lastIndexOf(']');
    return HOST.matcher(hasPort ? text.substring(0, colon) : text).matches()
        && (!hasPort || CharMatcher.inRange('0', '9').matchesAllOf(text.substring(colon + 1)));
  }

  String identifier() {
    return digest.isEmpty() ? tag : digest;
  }

  @Override
  public TypeValue type() {
    return TYPE;
  }
}

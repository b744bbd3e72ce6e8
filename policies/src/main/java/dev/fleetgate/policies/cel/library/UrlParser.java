package dev.fleetgate.policies.cel.library;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.cel.runtime.EvaluationException;
import dev.fleetgate.policies.cel.runtime.Excerpts;
import dev.fleetgate.policies.golang.GoText;
import dev.fleetgate.policies.golang.Percent;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Accepts what Go's {@code net/url} accepts, which is much more than {@link java.net.URI} does. */
final class UrlParser {
  private static final Pattern SCHEME = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*+):");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final CharMatcher CONTROL =
      CharMatcher.inRange('\0', '\37').or(CharMatcher.is('\177'));
  private static final CharMatcher IN_PATH = unreservedOr("$&+,/:;=@");
  private static final CharMatcher IN_ESCAPED_PATH = unreservedOr("$&+,/:;=@!'()*[]%");
  private static final CharMatcher IN_USER = unreservedOr("!$&'()*+,;=:%@");
  private static final CharMatcher IN_HOST = unreservedOr("!$&'()*+,;=:[]<>\"");

  private UrlParser() {}

  /** An absolute URL or an absolute path, in which {@code #} is an ordinary character. */
  static Url requestUri(String text) {
    try {
      return parse(text, "", true);
    } catch (EvaluationException invalid) {
      throw invalid.prefixed("parse " + Excerpts.excerpt(text) + ": ");
    }
  }

  /** Reads again what {@link #requestUri} accepted, this time with a fragment. */
  static Url reference(String text) {
    int hash = indexOrEnd(text, '#');
    try {
      requireValidEscapes(text.substring(hash));
      String fragment = hash + 1 < text.length() ? text.substring(hash) : "";
      return parse(text.substring(0, hash), fragment, false);
    } catch (EvaluationException invalid) {
      throw invalid.prefixed("parse " + Excerpts.excerpt(text) + ": ");
    }
  }

  static boolean isPort(String colonAndDigits) {
    return colonAndDigits.startsWith(":") && DIGIT.matchesAllOf(colonAndDigits.substring(1));
  }

  private static Url parse(String text, String fragment, boolean request) {
    require(CONTROL.matchesNoneOf(text), "net/url: invalid control character in URL");
    require(!text.isEmpty(), "empty url");
    require(!text.startsWith(":"), "missing protocol scheme");
    Matcher prefix = SCHEME.matcher(text);
    String scheme = prefix.lookingAt() ? Ascii.toLowerCase(prefix.group(1)) : "";
    int mark = indexOrEnd(text, '?');
    String path = text.substring(scheme.isEmpty() ? 0 : prefix.end(), mark);
    String query = text.substring(Math.min(text.length(), mark + 1));
    String rest = (mark < text.length() ? "?" : "") + fragment;
    if (!path.startsWith("/") && !text.equals("*")) {
      require(!scheme.isEmpty(), "invalid URI for request");
      return new Url(scheme, "", "", query, path + rest);
    }
    String host = "";
    if (path.startsWith("//") && (!scheme.isEmpty() || (!request && !path.startsWith("///")))) {
      String authority = path.substring(2, 2 + indexOrEnd(path.substring(2), '/'));
      path = path.substring(2 + authority.length());
      String user = authority.substring(0, authority.lastIndexOf('@') + 1);
      host = host(authority.substring(user.length()));
      require(IN_USER.matchesAllOf(user), "net/url: invalid userinfo");
      requireValidEscapes(user);
      rest = "//" + user + rest;
    }
    requireValidEscapes(path);
    String escaped =
        IN_ESCAPED_PATH.matchesAllOf(path) ? path : Percent.encode(Percent.decode(path), IN_PATH);
    return new Url(scheme, host, escaped, query, rest);
  }

  private static String host(String text) {
    boolean bracketed = text.startsWith("[");
    require(text.lastIndexOf('[') <= 0, "invalid IP-literal");
    int close = text.lastIndexOf(']');
    require(!bracketed || close >= 0, "missing ']' in host");
    int colon = bracketed ? close + 1 : text.lastIndexOf(':');
    if (colon >= 0 && colon < text.length() && !isPort(text.substring(colon))) {
      throw new EvaluationException(
          "invalid port " + Excerpts.excerpt(text.substring(colon)) + " after host");
    }
    requireValidEscapes(text);
    int zone = bracketed ? text.indexOf("%25") : -1;
    for (int at = 0; at < text.length(); at++) {
      char character = text.charAt(at);
      if (character == '%') {
        requireHostEscape(text, at, zone >= 0 && at > zone);
      } else if (character < 0x80 && !IN_HOST.matches(character)) {
        throw new EvaluationException(
            "invalid character " + GoText.quote(String.valueOf(character)) + " in host name");
      }
    }
    String host = Percent.decodeText(text);
    if (bracketed) {
      requireIpv6(host.substring(1, host.lastIndexOf(']')));
    }
    return host;
  }

  /** In a host only what is not ASCII may be escaped; in a zone, only what need not be. */
  private static void requireHostEscape(String text, int at, boolean inZone) {
    char octet = (char) HexFormat.fromHexDigits(text, at + 1, at + 3);
    if (octet != '%' && !(inZone ? octet == ' ' || IN_HOST.matches(octet) : octet >= 0x80)) {
      throw badEscape(text, at);
    }
  }

  private static void requireIpv6(String literal) {
    int zone = indexOrEnd(literal, '%');
    require(zone != literal.length() - 1, "invalid host: zone must be a non-empty string");
    try {
      require(IpAddress.parse(literal.substring(0, zone)).bits() == 128, "invalid IP-literal");
    } catch (EvaluationException invalid) {
      throw invalid.prefixed("invalid host: ");
    }
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new EvaluationException(otherwise);
    }
  }

  private static int indexOrEnd(String text, char character) {
    int index = text.indexOf(character);
    return index < 0 ? text.length() : index;
  }

  private static CharMatcher unreservedOr(String others) {
    return CharMatcher.inRange('a', 'z')
        .or(CharMatcher.inRange('A', 'Z'))
        .or(DIGIT)
        .or(CharMatcher.anyOf("-_.~" + others));
  }

  private static void requireValidEscapes(String text) {
    int at = Percent.firstBadEscape(text);
    if (at >= 0) {
      throw badEscape(text, at);
    }
  }

  private static EvaluationException badEscape(String text, int at) {
    return new EvaluationException(
        "invalid URL escape " + GoText.quote(text.substring(at, Math.min(text.length(), at + 3))));
  }
}

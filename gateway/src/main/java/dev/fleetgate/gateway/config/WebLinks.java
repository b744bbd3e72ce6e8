package dev.fleetgate.gateway.config;

import dev.fleetgate.policies.model.source.Field;
import java.net.URI;
import java.net.URISyntaxException;

/** Reads the URLs that denials show to developers. */
final class WebLinks {
  private static final int MAX_LENGTH = 500;

  private WebLinks() {}

  /** In ASCII. Empty if the field is absent or wrong. */
  static String read(Field field) {
    if (!field.present()) {
      return "";
    }
    String url = asLink(field.string());
    if (url.isEmpty()) {
      field.error(
          "must be an http or https URL without a user, of at most " + MAX_LENGTH + " characters");
    }
    return url;
  }

  private static String asLink(String text) {
    try {
      URI url = new URI(text);
      String authority = url.getRawAuthority();
      boolean valid =
          ("https".equals(url.getScheme()) || "http".equals(url.getScheme()))
              && authority != null
              && !authority.contains("@")
              && url.toASCIIString().length() <= MAX_LENGTH;
      return valid ? url.toASCIIString() : "";
    } catch (URISyntaxException malformed) {
      return "";
    }
  }
}

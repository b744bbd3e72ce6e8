package dev.fleetgate.gateway.image.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;

/**
 * Credentials for a registry. A part that they lack is empty.
 *
 * @param identityToken an OAuth refresh token, which the token service takes
 * @param registryToken a bearer token, which the registry itself takes
 * @param source where they come from, in words that may be shown
 */
public record RegistryLogin(
    String username, String password, String identityToken, String registryToken, String source) {
  public static final RegistryLogin ANONYMOUS = new RegistryLogin("", "", "", "", "no login");

  /** No credentials either, although the gateway may have some. */
  public static final RegistryLogin WITHHELD =
      new RegistryLogin(
          "",
          "",
          "",
          "",
          "no login, as a tenant's policy has the gateway's logins only for"
              + " registries.sharedWithTenants");

  /** The value of an Authorization header; empty without a user and a password. */
  public String basic() {
    return username.isEmpty() && password.isEmpty()
        ? ""
        : "Basic "
            + Base64.getEncoder().encodeToString((username + ":" + password).getBytes(UTF_8));
  }

  boolean isEmpty() {
    return basic().isEmpty() && identityToken.isEmpty() && registryToken.isEmpty();
  }

  @Override
  public String toString() {
    return source;
  }
}

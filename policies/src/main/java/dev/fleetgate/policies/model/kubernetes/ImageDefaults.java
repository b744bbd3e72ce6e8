package dev.fleetgate.policies.model.kubernetes;

/**
 * How an image reference without a registry is read.
 *
 * @param addsRegistry false if the default is left out of the result
 */
public record ImageDefaults(String registry, boolean addsRegistry) {
  public static final ImageDefaults STANDARD = new ImageDefaults("docker.io", true);
}

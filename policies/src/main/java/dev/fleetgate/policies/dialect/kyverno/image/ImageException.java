package dev.fleetgate.policies.dialect.kyverno.image;

/**
 * An image does not exist, or cannot be asked about. A registry that is unavailable is never
 * reported in this way.
 */
public final class ImageException extends RuntimeException {
  public ImageException(String message) {
    super(message, null, false, false);
  }
}

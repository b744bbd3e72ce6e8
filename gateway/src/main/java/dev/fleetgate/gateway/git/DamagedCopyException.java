package dev.fleetgate.gateway.git;

/** The local copy of a commit is missing or cannot be read, which says nothing about the commit. */
public final class DamagedCopyException extends RuntimeException {
  DamagedCopyException(Exception cause) {
    super(String.valueOf(cause.getMessage()), cause);
  }
}

package dev.fleetgate.gateway.cli;

/** What a command exits with. A higher one outranks a lower one. */
final class ExitStatus {
  static final int FINE = 0;
  static final int FINDING = 1;
  static final int COULD_NOT_RUN = 2;

  private ExitStatus() {}
}

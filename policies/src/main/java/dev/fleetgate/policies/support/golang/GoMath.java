package dev.fleetgate.policies.support.golang;

/** What Go's package {@code math} does otherwise than Java's. */
public final class GoMath {
  private GoMath() {}

  /** To the nearest whole number, and away from zero if two are as near. */
  public static double round(double number) {
    double below = Math.floor(Math.abs(number));
    return Math.copySign(Math.abs(number) - below >= 0.5 ? below + 1 : below, number);
  }
}

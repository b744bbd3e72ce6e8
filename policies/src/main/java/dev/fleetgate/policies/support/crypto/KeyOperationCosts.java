package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.ResourceMeter;

/** What operations with keys cost, in steps. */
final class KeyOperationCosts {
  /** More than an event loop gives to a request, so that all of them run on a worker. */
  static final int KEY_OPERATION = 50_000;

  private static final int MAX_RSA_BITS = 16_384;

  private KeyOperationCosts() {}

  /** A key that is too large ends the evaluation, since undefined might let it pass a policy. */
  static void payForRsa(int bits, ResourceMeter meter) {
    if (bits > MAX_RSA_BITS) {
      throw new BudgetExceeded("an RSA key has more than " + MAX_RSA_BITS + " bits");
    }
    meter.work(KEY_OPERATION + (long) bits * bits / 256);
  }

  static void payForHashing(byte[] message, ResourceMeter meter) {
    meter.work(50 + message.length / 4);
  }
}

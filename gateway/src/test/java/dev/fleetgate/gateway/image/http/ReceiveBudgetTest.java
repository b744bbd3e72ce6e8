package dev.fleetgate.gateway.image.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ReceiveBudgetTest {
  private static final int MIB = 1 << 20;

  @Test
  void anOwnerGetsHalfAndASmallLookupAlwaysFits() {
    ReceiveBudget budget = new ReceiveBudget(8 * MIB);
    ReceiveBudget.Part large = budget.open("greedy");
    large.take(4 * MIB);
    assertThatThrownBy(() -> budget.open("greedy").take(MIB))
        .hasMessageContaining("too many large");
    budget.open("other").take(4 * MIB);
    budget.open("third").take(100 << 10);

    large.close();
    budget.open("greedy").take(4 * MIB);
    assertThatThrownBy(() -> large.take(1)).hasMessage("the lookup has ended");
  }

  @Test
  void oneLookupHasALimitOfItsOwn() {
    ReceiveBudget.Part part = new ReceiveBudget(128 * MIB).open("owner");
    part.take(32 * MIB);
    assertThatThrownBy(() -> part.take(1)).hasMessageContaining("above 32 MiB in all");
  }
}

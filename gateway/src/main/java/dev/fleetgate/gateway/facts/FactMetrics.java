package dev.fleetgate.gateway.facts;

import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;

/** Where fact providers report. A name is registered once, and gets the prefix "fleetgate". */
public interface FactMetrics {
  /** For a command, which nothing scrapes. */
  FactMetrics NONE =
      new FactMetrics() {
        @Override
        public <E extends Enum<E>> ObjIntConsumer<E> counters(
            String name, String help, String label, Class<E> type) {
          return (constant, count) -> {};
        }

        @Override
        public void gauge(String name, String help, LongSupplier value) {}
      };

  /** One counter for each constant, each starting at zero. */
  <E extends Enum<E>> ObjIntConsumer<E> counters(
      String name, String help, String label, Class<E> type);

  void gauge(String name, String help, LongSupplier value);
}

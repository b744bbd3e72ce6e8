package dev.fleetgate.gateway.history.report;

import dev.fleetgate.gateway.database.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A {@code WHERE} clause with its arguments. Users' text goes only into the arguments. */
final class SqlCondition {
  private final List<String> terms = new ArrayList<>();
  private final List<Object> arguments = new ArrayList<>();

  SqlCondition and(String term, Object... values) {
    terms.add(term);
    Collections.addAll(arguments, values);
    return this;
  }

  /** No row has one of no values. */
  SqlCondition in(String column, Collection<String> values) {
    return values.isEmpty()
        ? and("1 = 0")
        : and(column + " IN " + Transaction.placeholders(values.size()), values.toArray());
  }

  SqlCondition exists(String select, SqlCondition inner) {
    return and("EXISTS (" + select + inner + ")", inner.arguments());
  }

  Object[] arguments() {
    return arguments.toArray();
  }

  @Override
  public String toString() {
    return " WHERE " + String.join(" AND ", terms) + " ";
  }
}

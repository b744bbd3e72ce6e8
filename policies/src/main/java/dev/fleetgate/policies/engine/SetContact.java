package dev.fleetgate.policies.engine;

import java.util.List;

/**
 * Where a developer can turn when a policy set objects. It is no part of a {@link Decision}, so a
 * change to it changes no decision.
 *
 * @param owner one line; empty if the set names none
 * @param helpUrl empty if the set has none
 */
public record SetContact(String owner, String helpUrl) {
  public static final SetContact NONE = new SetContact("", "");

  public boolean isEmpty() {
    return owner.isEmpty() && helpUrl.isEmpty();
  }

  /** The URL is last, so that no punctuation clings to it. Empty if there is nothing to tell. */
  public String line(String set) {
    if (isEmpty()) {
      return "";
    }
    return "Policy set \""
        + set
        + "\": "
        + (owner.isEmpty() ? "" : "owner: " + owner + (helpUrl.isEmpty() ? "" : "; "))
        + (helpUrl.isEmpty() ? "" : "help: " + helpUrl);
  }

  /** The lines that end a denial: one for each set that denied, if it has a contact. */
  public static List<String> linesFor(Decision decision) {
    return linesFor(decision, PolicyResult.Effect.DENY);
  }

  /** One line for each set that has a contact and a result with this effect. */
  public static List<String> linesFor(Decision decision, PolicyResult.Effect effect) {
    return decision.results().stream()
        .filter(result -> result.effect() == effect)
        .map(result -> result.source().scope())
        .filter(scope -> !scope.contact().isEmpty())
        .map(scope -> scope.contact().line(scope.set()))
        .distinct()
        .toList();
  }
}

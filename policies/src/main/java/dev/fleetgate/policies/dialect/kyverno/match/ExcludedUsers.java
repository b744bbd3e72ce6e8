package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.dialect.kyverno.context.UserRoles;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The configuration's four lists of exclusions. An item with {@code !} before it keeps its users
 * in, whichever list would exclude them.
 */
record ExcludedUsers(Users excluded, Users included) {
  record Users(
      List<Wildcard> names,
      List<Wildcard> groups,
      List<Wildcard> roles,
      List<Wildcard> clusterRoles) {
    boolean contain(Evaluation evaluation) {
      return UserFilter.isOneOf(names, groups, evaluation)
          || (!roles.isEmpty() && anyMatches(roles, UserRoles.roles(evaluation), evaluation))
          || (!clusterRoles.isEmpty()
              && anyMatches(clusterRoles, UserRoles.clusterRoles(evaluation), evaluation));
    }

    boolean needBindings() {
      return !roles.isEmpty() || !clusterRoles.isEmpty();
    }

    private static boolean anyMatches(
        List<Wildcard> globs, List<String> held, Evaluation evaluation) {
      return held.stream()
          .anyMatch(role -> Wildcard.anyMatches(globs, role, evaluation.steps()::take));
    }
  }

  /**
   * @param lists gives the text of a key of the ConfigMap
   */
  static ExcludedUsers parse(UnaryOperator<String> lists) {
    return new ExcludedUsers(users(lists, false), users(lists, true));
  }

  private static Users users(UnaryOperator<String> lists, boolean negated) {
    Function<String, List<Wildcard>> items =
        key ->
            Splitter.on(',')
                .trimResults()
                .splitToStream(lists.apply(key))
                .filter(item -> item.startsWith("!") == negated)
                .map(item -> item.substring(negated ? 1 : 0).strip())
                .filter(item -> !item.isEmpty())
                .map(Wildcard::of)
                .toList();
    return new Users(
        items.apply("excludeUsernames"),
        items.apply("excludeGroups"),
        items.apply("excludeRoles"),
        items.apply("excludeClusterRoles"));
  }

  boolean contain(Evaluation evaluation) {
    return excluded.contain(evaluation) && !included.contain(evaluation);
  }

  Requirements requirements() {
    return excluded.needBindings() || included.needBindings()
        ? UserRoles.REQUIREMENTS
        : Requirements.NONE;
  }
}

package dev.fleetgate.policies.dialect.kyverno.context;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The query of a path that lists a collection. A variable fills the place that the author gave it:
 * a key or a value, the items of a set, or a whole selector.
 *
 * @param limit zero for none
 */
record ListOptions(UrlText labels, UrlText fields, int limit) {
  private static final UrlText EMPTY = UrlText.parse("");
  private static final int STEPS_PER_COMPARISON = 8;
  private static final CharMatcher SELECTOR_SYNTAX =
      CharMatcher.anyOf(",()=!<>").or(CharMatcher.whitespace());

  /** These change how the API server answers, but not with what. */
  private static final Set<String> WITHOUT_EFFECT = Set.of("pretty", "timeout", "timeoutSeconds");

  static final ListOptions NONE = new ListOptions(EMPTY, EMPTY, 0);

  /** Throws {@link ContextException}. */
  static ListOptions parse(UrlText query) {
    Map<String, UrlText> values = new HashMap<>();
    for (UrlText parameter : query.split('&', Integer.MAX_VALUE)) {
      List<UrlText> pair = parameter.split('=', 2);
      String name = pair.get(0).constant();
      UrlText value = pair.size() == 2 ? pair.get(1).decoded(true) : EMPTY;
      if (name == null) {
        throw ContextException.invalid("a query parameter cannot take its name from a variable");
      } else if (Set.of("labelSelector", "fieldSelector", "limit").contains(name)) {
        values.putIfAbsent(name, value);
      } else if (!name.isEmpty()
          && !WITHOUT_EFFECT.contains(name)
          && !(name.equals("resourceVersion") && (value.is("0") || value.is("")))) {
        throw ContextException.invalid(
            "the query parameter \""
                + name
                + "\" is not supported; labelSelector, fieldSelector and limit are");
      }
    }
    UrlText limit = values.get("limit");
    if (limit != null && !limit.outline().matches("\\d{1,9}")) {
      throw ContextException.invalid("limit must be a number, without variables");
    }
    ListOptions options =
        new ListOptions(
            values.getOrDefault("labelSelector", EMPTY),
            values.getOrDefault("fieldSelector", EMPTY),
            limit == null ? 0 : Integer.parseInt(limit.outline()));
    SelectorSyntax.parse(options.labels.outline());
    if (!options.fields.literals().equals(List.of("", ""))) {
      FieldSelector.parse(options.fields.outline());
    }
    return options;
  }

  /** What every request's selector includes. */
  LabelSelector constantSelector() {
    String text = labels.constant();
    return text == null ? LabelSelector.EVERYTHING : SelectorSyntax.parse(text);
  }

  LabelSelector selector(Function<VariableTemplate, Value> scope) {
    return SelectorSyntax.parse(labels.render(scope, ListOptions::inLabelSelector));
  }

  private static String inLabelSelector(String before, String value, String after) {
    if (isWhole(before, after)) {
      return UrlText.decode(value, true);
    }
    boolean wholeSet = before.strip().endsWith("(") && after.strip().startsWith(")");
    if (SELECTOR_SYNTAX.matchesAnyOf(wholeSet ? value.replace(",", "").replace(" ", "") : value)) {
      throw ContextException.absent(Excerpts.excerpt(value) + " is not valid in a label");
    }
    return value;
  }

  private static boolean isWhole(String before, String after) {
    return before.isEmpty() && after.isEmpty();
  }

  /** Applies the field selector and the limit to a list that was read with {@link #selector}. */
  MapValue narrow(MapValue list, Function<VariableTemplate, Value> scope, Steps steps) {
    List<Value> items = list.at("items").items();
    if (!fields.is("")) {
      FieldSelector selector =
          FieldSelector.parse(
              fields.render(
                  scope,
                  (before, value, after) ->
                      isWhole(before, after)
                          ? UrlText.decode(value, true)
                          : FieldSelector.escape(value)));
      steps.take((long) STEPS_PER_COMPARISON * items.size() * selector.comparisons().size());
      items = items.stream().filter(selector::matches).toList();
    } else if (limit == 0 || items.size() <= limit) {
      return list;
    }
    if (limit == 0 || items.size() <= limit) {
      return list.with("items", ListValue.copyOf(items));
    }
    MapValue.Builder metadata = MapValue.builder().put("continue", "more");
    // The API server counts the rest only if nothing is selected.
    if (labels.is("") && fields.is("")) {
      metadata.put("remainingItemCount", items.size() - limit);
    }
    return list.with("metadata", metadata.build())
        .with("items", ListValue.copyOf(items.subList(0, limit)));
  }

  Stream<VariableTemplate> variables() {
    return Stream.concat(labels.variables().stream(), fields.variables().stream());
  }
}

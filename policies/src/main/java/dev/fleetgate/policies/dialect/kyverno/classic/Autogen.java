package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives rules for the controllers of Pods from a policy's rules for Pods. */
final class Autogen {
  private static final String ANNOTATION = "pod-policies.kyverno.io/autogen-controllers";
  private static final String POD = "Pod";
  private static final String CRON_JOB = "CronJob";
  private static final List<String> CONTROLLERS =
      List.of(
          "DaemonSet",
          "Deployment",
          "Job",
          "ReplicaSet",
          "ReplicationController",
          "StatefulSet",
          CRON_JOB);

  /** {@code name} is whole; Kyverno knows the rule by its first 63 characters. */
  record Generated(String name, Field rule) {}

  private Autogen() {}

  static boolean isGenerated(String rule) {
    return rule.startsWith("autogen-");
  }

  /** Older releases of Kyverno wrote the rules that they generated into the policy's spec. */
  static boolean isStoredCopy(Field rule) {
    return isGenerated(rule.get("name").value().text())
        && CONTROLLERS.containsAll(kindsOf(rule.get("match")));
  }

  /** For rules that were read without an error. */
  static List<Generated> generate(Field metadata, List<Field> rules) {
    List<String> controllers = controllers(metadata.get("annotations").get(ANNOTATION));
    boolean needed =
        rules.stream()
            .flatMap(rule -> Stream.of(rule.get("match"), rule.get("exclude")))
            .flatMap(block -> kindsOf(block).stream())
            .anyMatch(kind -> kind.equals(POD) || CONTROLLERS.contains(kind));
    if (!needed || rules.stream().anyMatch(Autogen::turnsOff)) {
      return List.of();
    }
    List<String> plain = controllers.stream().filter(kind -> !kind.equals(CRON_JOB)).toList();
    List<Generated> generated = new ArrayList<>();
    for (Field rule : rules) {
      if (isForPods(rule) && !plain.isEmpty()) {
        generated.add(generate(rule, PodTemplate.OF_CONTROLLER, plain));
      }
      if (isForPods(rule) && controllers.contains(CRON_JOB)) {
        generated.add(generate(rule, PodTemplate.OF_CRON_JOB, List.of(CRON_JOB)));
      }
    }
    return generated;
  }

  /** Kyverno takes other kinds, such as a Rollout, only from a list with none of the usual ones. */
  private static List<String> controllers(Field annotation) {
    if (!annotation.present()) {
      return CONTROLLERS;
    }
    if (annotation.string().equals("all")) {
      annotation.error(
          "Kyverno no longer takes \"all\"; remove the annotation, which means the same");
    }
    List<String> named =
        Splitter.on(',').omitEmptyStrings().splitToList(annotation.string()).stream()
            .filter(kind -> !kind.equals("none"))
            .distinct()
            .toList();
    boolean usual =
        named.stream().anyMatch(kind -> !kind.equals(CRON_JOB) && CONTROLLERS.contains(kind));
    List<String> taken = new ArrayList<>();
    for (String kind : named) {
      if (CONTROLLERS.contains(kind) || (!usual && kind.matches("[A-Z]\\w*"))) {
        taken.add(kind);
      } else {
        annotation.warn(
            "no rule is generated for \"" + kind + "\"" + Spelling.suggest(kind, CONTROLLERS));
      }
    }
    return taken;
  }

  /** Whether this rule keeps the whole policy from having generated rules. */
  private static boolean turnsOff(Field rule) {
    Value mutate = rule.get("mutate").value();
    return Stream.concat(Stream.of(mutate), mutate.at("foreach").items().stream())
            .anyMatch(holder -> !holder.at("patchesJson6902").text().isEmpty())
        || Stream.of(rule.get("match"), rule.get("exclude"))
            .flatMap(Autogen::resourcesOf)
            .anyMatch(Autogen::isNotForTemplates);
  }

  private static boolean isNotForTemplates(Value resources) {
    List<String> kinds = kindsIn(resources);
    return !resources.at("name").text().isEmpty()
        || !resources.at("names").items().isEmpty()
        || !resources.at("selector").isNull()
        || !resources.at("annotations").isNull()
        || (kinds.size() > 1 && hasPod(kinds));
  }

  private static boolean isForPods(Field rule) {
    List<String> excluded = kindsOf(rule.get("exclude"));
    return !isGenerated(rule.get("name").value().text())
        && hasPod(kindsOf(rule.get("match")))
        && (excluded.isEmpty() || hasPod(excluded))
        && !hasJsonPatch(rule.get("mutate").value());
  }

  private static boolean hasJsonPatch(Value holder) {
    return !holder.at("patchesJson6902").isNull()
        || holder.at("foreach").items().stream().anyMatch(Autogen::hasJsonPatch);
  }

  private static Generated generate(Field rule, PodTemplate template, List<String> kinds) {
    String name = template.nameFor(rule.get("name").string());
    String cut = name.substring(0, Math.min(name.length(), RuleHead.MAX_NAME_LENGTH));
    boolean cronJob = template == PodTemplate.OF_CRON_JOB;
    Field exclude = rule.get("exclude");
    Field rewritten =
        template
            .rewrite(rule)
            .with("name", new StringValue(cut))
            .with(
                "match", mapFilters(rule.get("match"), filter -> matching(filter, kinds, cronJob)));
    if (exclude.present()) {
      UnaryOperator<Field> excluding =
          filter -> {
            List<String> written = kindsIn(filter.get("resources").value());
            return hasPod(written) || (cronJob && !written.isEmpty())
                ? withKinds(filter, kinds)
                : filter;
          };
      rewritten = rewritten.with("exclude", mapFilters(exclude, excluding));
    }
    return new Generated(name, rewritten);
  }

  /**
   * Null for a filter that no controller can match, since Kyverno tries these rules on no other.
   */
  private static @Nullable Field matching(Field filter, List<String> controllers, boolean cronJob) {
    List<String> written = kindsIn(filter.get("resources").value());
    if (cronJob || written.isEmpty() || hasPod(written)) {
      return withKinds(filter, controllers);
    }
    List<String> kept =
        written.stream().filter(kind -> controllers.contains(bareKind(kind))).toList();
    return kept.isEmpty() ? null : withKinds(filter, kept);
  }

  private static Field withKinds(Field filter, List<String> kinds) {
    return filter.with(
        "resources", filter.get("resources").with("kinds", ListValue.ofStrings(kinds)));
  }

  /** A filter that {@code change} drops leaves an {@code any}, and stays as it is elsewhere. */
  private static Field mapFilters(Field block, Function<Field, @Nullable Field> change) {
    Field any = block.get("any");
    Field all = block.get("all");
    UnaryOperator<Field> keeping =
        filter -> Objects.requireNonNullElse(change.apply(filter), filter);
    if (!any.list().isEmpty()) {
      return block.with(
          "any",
          any.withItems(
              any.list().stream()
                  .flatMap(filter -> Stream.ofNullable(change.apply(filter)))
                  .toList()));
    }
    return all.list().isEmpty()
        ? keeping.apply(block)
        : block.with("all", all.withItems(all.list().stream().map(keeping).toList()));
  }

  /** The {@code resources} of each filter in a {@code match} or an {@code exclude}. */
  private static Stream<Value> resourcesOf(Field block) {
    Value value = block.value();
    return Stream.of(List.of(value), value.at("any").items(), value.at("all").items())
        .flatMap(List::stream)
        .map(filter -> filter.at("resources"));
  }

  static List<String> kindsOf(Field block) {
    return resourcesOf(block).flatMap(resources -> kindsIn(resources).stream()).toList();
  }

  private static List<String> kindsIn(Value resources) {
    return resources.at("kinds").items().stream().map(Value::text).toList();
  }

  private static boolean hasPod(List<String> kinds) {
    return kinds.stream().anyMatch(kind -> bareKind(kind).equals(POD));
  }

  /** Without group, version and subresource, of which none starts with a capital. */
  private static String bareKind(String selector) {
    return Splitter.on(CharMatcher.anyOf("/.")).omitEmptyStrings().splitToList(selector).stream()
        .filter(part -> Character.isUpperCase(part.charAt(0)))
        .findFirst()
        .orElse(selector);
  }
}

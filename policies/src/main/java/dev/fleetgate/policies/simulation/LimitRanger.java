package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The plugin that gives containers a LimitRange's defaults, and holds objects to its bounds. */
final class LimitRanger {
  private static final String ANNOTATION = "kubernetes.io/limit-ranger";

  private LimitRanger() {}

  static MapValue withDefaults(MapValue written, ClusterObjects cluster) {
    MapValue pod = written;
    for (Value range : ranges(pod, cluster)) {
      List<String> notes = new ArrayList<>();
      pod = Edits.each(pod, "spec.containers", each -> fill(each, "container", range, notes));
      pod =
          Edits.each(
              pod, "spec.initContainers", each -> fill(each, "init container", range, notes));
      if (!notes.isEmpty()) {
        String note = "LimitRanger plugin set: " + String.join("; ", notes);
        pod = Edits.put(pod, Edits.ANNOTATIONS, ANNOTATION, note);
      }
    }
    return pod;
  }

  private static MapValue fill(MapValue written, String role, Value range, List<String> notes) {
    MapValue container = written;
    for (String what : List.of("request", "limit")) {
      MapValue defaults = MapValue.EMPTY;
      for (Value item : items(range, "Container")) {
        String field = what.equals("limit") ? "default" : "defaultRequest";
        defaults = Edits.under(Edits.map(item, field), defaults);
      }
      String path = "resources." + what + "s";
      Value own = Edits.get(container, path);
      List<String> added =
          defaults.keys().stream().filter(name -> own.at(name).isNull()).sorted().toList();
      if (!added.isEmpty()) {
        container = Edits.putMissing(container, path, defaults);
        String name = container.at("name").text();
        notes.add(String.join(", ", added) + " " + what + " for " + role + " " + name);
      }
    }
    return container;
  }

  /** For a new Pod, or a PersistentVolumeClaim. */
  static void validate(MapValue object, ClusterObjects cluster) throws RejectedException {
    for (Value range : ranges(object, cluster)) {
      Set<String> errors = new LinkedHashSet<>();
      for (Value item : Edits.get(range, "spec.limits").items()) {
        usages(object, item.at("type").text()).forEach(usage -> usage.check(item, errors));
      }
      if (!errors.isEmpty()) {
        throw RejectedException.forbidden(
            object, errors.size() == 1 ? errors.iterator().next() : errors.toString());
      }
    }
  }

  private static List<Usage> usages(Value object, String type) {
    String kind = object.at("kind").text();
    if (kind.equals("Pod") && type.equals("Container")) {
      return Edits.containers(object).stream().map(each -> Usage.of(type, each)).toList();
    }
    if (!kind.equals(type)) {
      return List.of();
    }
    return List.of(
        kind.equals("Pod")
            ? new Usage(
                type,
                PodResources.effective(object, PodResources.REQUESTS),
                PodResources.effective(object, PodResources.LIMITS))
            : new Usage(type, Edits.get(object.at("spec"), PodResources.REQUESTS), null));
  }

  private static List<Value> ranges(Value object, ClusterObjects cluster) {
    return cluster.list(ClusterObjects.LIMIT_RANGE, StoredObjects.namespace(object));
  }

  /** A hand-written snapshot's items lack their own defaults. */
  private static List<MapValue> items(Value range, String type) {
    return Edits.get(range, "spec.limits").items().stream()
        .filter(item -> item.at("type").text().equals(type))
        .map(item -> ComputedDefaults.apply("core.v1.LimitRangeItem", Edits.asMap(item)))
        .toList();
  }

  /**
   * What a container, a Pod or a claim asks for.
   *
   * @param limits null for a claim, whose requests alone are bounded
   */
  private record Usage(String type, Value requests, @Nullable Value limits) {
    static Usage of(String type, Value container) {
      return new Usage(
          type,
          Edits.get(container, PodResources.REQUESTS),
          Edits.get(container, PodResources.LIMITS));
    }

    void check(Value item, Set<String> errors) {
      List<String> upper = limits == null ? List.of("request") : List.of("limit", "request");
      List<String> lower = limits == null ? upper : List.of("request", "limit");
      Edits.map(item, "min")
          .forEach((name, bound) -> breach("minimum", name, bound, lower).ifPresent(errors::add));
      Edits.map(item, "max")
          .forEach((name, bound) -> breach("maximum", name, bound, upper).ifPresent(errors::add));
      if (limits != null) {
        Edits.map(item, "maxLimitRequestRatio")
            .forEach((name, bound) -> ratio(name, bound).ifPresent(errors::add));
      }
    }

    /** The first of the sides must be set, and none may be beyond the bound. */
    private Optional<String> breach(String extreme, String name, Value bound, List<String> sides) {
      String rule = extreme + " " + name + " usage per " + type + " is " + text(bound);
      if (quantity(sides.get(0), name).isNull()) {
        return Optional.of(rule + ".  No " + sides.get(0) + " is specified");
      }
      int beyond = extreme.equals("minimum") ? -1 : 1;
      return sides.stream()
          .filter(side -> !quantity(side, name).isNull())
          .filter(side -> ResourceLists.compare(quantity(side, name), bound) * beyond > 0)
          .map(side -> rule + ", but " + side + " is " + text(quantity(side, name)))
          .findFirst();
    }

    private Optional<String> ratio(String name, Value bound) {
      String rule = name + " max limit to request ratio per " + type + " is " + text(bound);
      for (String side : List.of("request", "limit")) {
        if (ResourceLists.amount(quantity(side, name)).signum() == 0) {
          return Optional.of(rule + ", but no " + side + " is specified or " + side + " is 0");
        }
      }
      BigDecimal request = ResourceLists.amount(quantity("request", name));
      BigDecimal limit = ResourceLists.amount(quantity("limit", name));
      return limit.compareTo(request.multiply(ResourceLists.amount(bound))) <= 0
          ? Optional.empty()
          : Optional.of(
              rule + ", but provided ratio is " + limit.divide(request, 6, RoundingMode.HALF_EVEN));
    }

    private Value quantity(String side, String name) {
      return (limits != null && side.equals("limit") ? limits : requests).at(name);
    }

    private static String text(Value quantity) {
      return String.valueOf(ResourceLists.canonical(quantity));
    }
  }
}

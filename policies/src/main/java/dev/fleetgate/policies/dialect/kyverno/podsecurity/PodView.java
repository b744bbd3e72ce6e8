package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;

/**
 * What the checks read of a Pod, or of a template of one.
 *
 * @param containers init containers first and ephemeral ones last, as messages list them
 */
record PodView(Value annotations, Value spec, List<Member> containers, Steps steps) {
  /** The container that stands in for all while an exclusion without images is worked out. */
  private static final Member PLACEHOLDER =
      new Member("containers", 0, MapValue.EMPTY, NullValue.NULL);

  private static final List<String> CONTAINER_LISTS =
      List.of("initContainers", "containers", "ephemeralContainers");

  /** A container, or the Pod itself, which has no list. */
  record Member(String list, int index, Value value, Value securityContext) {
    String path() {
      return list.isEmpty() ? "spec" : "spec." + list + "[" + index + "]";
    }
  }

  static PodView of(Value metadata, Value spec, Steps steps) {
    List<Member> containers = new ArrayList<>();
    for (String list : CONTAINER_LISTS) {
      List<Value> items = spec.at(list).items();
      steps.take(2L * items.size());
      for (int i = 0; i < items.size(); i++) {
        containers.add(new Member(list, i, items.get(i), items.get(i).at("securityContext")));
      }
    }
    return new PodView(metadata.at("annotations"), spec, containers, steps);
  }

  Member pod() {
    return new Member("", 0, spec, spec.at("securityContext"));
  }

  List<Member> podAndContainers() {
    List<Member> all = new ArrayList<>(containers.size() + 1);
    all.add(pod());
    all.addAll(containers);
    return all;
  }

  /** The items of a list in the Pod, paid for. */
  List<Value> items(Value list) {
    List<Value> items = list.items();
    steps.take(2L * items.size());
    return items;
  }

  boolean isWindows() {
    return spec.at("os").at("name").text().equals("windows");
  }

  PodView withoutContainers() {
    return new PodView(annotations, spec, List.of(PLACEHOLDER), steps);
  }

  /** Those containers alone, without anything that the Pod sets. */
  PodView onlyImages(List<Wildcard> images) {
    List<Member> matching =
        containers.stream()
            .filter(
                container ->
                    Wildcard.anyMatches(images, container.value.at("image").text(), steps::take))
            .toList();
    return new PodView(NullValue.NULL, NullValue.NULL, matching, steps);
  }
}

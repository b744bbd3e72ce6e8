package dev.fleetgate.gateway.facts.snapshot;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceCatalog;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.snapshot.ServedResources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** An API server's answers about itself, by their path. */
public record DiscoveryPages(Map<String, Value> byPath) {
  private static final String GROUPS = "/apis";
  private static final String CORE = "v1";
  private static final Set<String> WRITE_VERBS = Set.of("create", "update", "patch");

  /** Asks for each page that the earlier ones name. One without an answer is left out. */
  public static DiscoveryPages collect(Function<String, Optional<Value>> fetch) {
    DiscoveryPages pages = new DiscoveryPages(new TreeMap<>());
    Consumer<String> add =
        path -> fetch.apply(path).ifPresent(page -> pages.byPath.put(path, sorted(page)));
    List.of("/version", GROUPS).forEach(add);
    pages.groups().forEach(group -> add.accept(GROUPS + "/" + group.at("name").text()));
    pages.apiVersions().forEach(apiVersion -> add.accept(pathOf(apiVersion)));
    return pages;
  }

  /** The order of custom resources differs between API servers. */
  private static Value sorted(Value page) {
    if (page instanceof MapValue map && map.at("resources") instanceof ListValue resources) {
      Comparator<Value> byName = Comparator.comparing(resource -> resource.at("name").text());
      return map.with(
          "resources", ListValue.copyOf(resources.items().stream().sorted(byName).toList()));
    }
    return page;
  }

  private static String pathOf(String apiVersion) {
    return (apiVersion.equals(CORE) ? "/api/" : GROUPS + "/") + apiVersion;
  }

  private List<Value> groups() {
    return byPath.getOrDefault(GROUPS, MapValue.EMPTY).at("groups").items();
  }

  /** Each group's preferred version comes before its others. */
  private List<String> apiVersions() {
    Stream<String> named =
        groups().stream()
            .flatMap(
                group ->
                    Stream.concat(
                        Stream.of(group.at("preferredVersion")),
                        group.at("versions").items().stream()))
            .map(version -> version.at("groupVersion").text());
    return Stream.concat(Stream.of(CORE), named)
        .filter(name -> !name.isEmpty())
        .distinct()
        .toList();
  }

  public ServedResources served() {
    Map<GroupVersionKind, ResourceEndpoint> all = new LinkedHashMap<>();
    Map<List<String>, List<ResourceEndpoint>> stored = new LinkedHashMap<>();
    Map<String, String> failures = new TreeMap<>();
    for (String apiVersion : apiVersions()) {
      Value page = byPath.get(pathOf(apiVersion));
      if (page == null) {
        failures.put(apiVersion, "it did not answer when the snapshot was taken");
        continue;
      }
      for (Value entry : page.at("resources").items()) {
        String plural = entry.at("name").text();
        GroupVersionKind kind = new GroupVersionKind(apiVersion, entry.at("kind").text());
        ResourceEndpoint resource =
            new ResourceEndpoint(kind, plural, entry.at("namespaced") == BoolValue.TRUE);
        if (!plural.contains("/") && all.putIfAbsent(kind, resource) == null && isStored(entry)) {
          stored
              .computeIfAbsent(List.of(kind.storageGroup(), plural), any -> new ArrayList<>())
              .add(resource);
        }
      }
    }
    return new ServedResources(
        all,
        new ResourceCatalog(
            stored.values().stream().map(ResourceCatalog.Stored::new).toList(), failures));
  }

  private static boolean isStored(Value resource) {
    List<String> verbs = resource.at("verbs").items().stream().map(Value::text).toList();
    return verbs.contains("list") && !Collections.disjoint(verbs, WRITE_VERBS);
  }
}

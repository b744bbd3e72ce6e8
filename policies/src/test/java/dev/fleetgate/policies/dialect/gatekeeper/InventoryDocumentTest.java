package dev.fleetgate.policies.dialect.gatekeeper;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class InventoryDocumentTest {
  private static Value object(String kind, String namespace, String name, int version) {
    return Json.parse(
        """
        {"apiVersion": "v1", "kind": "%s", "metadata": {"namespace": "%s", "name": "%s"}, "n": %d}"""
            .formatted(kind, namespace, name, version));
  }

  private static InventoryDocument next(InventoryDocument last, List<Value> lists) {
    return last.with(
        lists, (type, object) -> !StoredObjects.name(object).equals("o0"), Steps.unlimited());
  }

  private static MapValue put(Value tree, List<String> path, Value object) {
    MapValue map = tree instanceof MapValue known ? known : MapValue.EMPTY;
    List<String> rest = path.subList(1, path.size());
    return map.with(path.get(0), rest.isEmpty() ? object : put(map.at(path.get(0)), rest, object));
  }

  @Test
  void anUpdatedDocumentHoldsEachVisibleObjectInItsPlace() {
    Random random = new Random(3);
    Map<String, Map<String, Value>> stores = Map.of("A", new TreeMap<>(), "B", new TreeMap<>());
    InventoryDocument document = InventoryDocument.EMPTY;
    for (int change = 0; change < 1000; change++) {
      String kind = random.nextBoolean() ? "A" : "B";
      String namespace = List.of("", "a", "b", "c").get(random.nextInt(4));
      String name = "o" + random.nextInt(3);
      Value changed = random.nextBoolean() ? object(kind, namespace, name, change) : null;
      stores.get(kind).compute(namespace + "/" + name, (key, old) -> changed);
      List<Value> lists =
          stores.values().stream()
              .filter(store -> !store.isEmpty())
              .<Value>map(store -> ListValue.copyOf(store.values()))
              .toList();
      document = next(document, lists);

      MapValue expected = MapValue.EMPTY;
      for (Value object : lists.stream().flatMap(list -> list.items().stream()).toList()) {
        String scope = StoredObjects.namespace(object);
        String path =
            (scope.isEmpty() ? "cluster" : "namespace/" + scope)
                + "/v1/%s/%s".formatted(object.at("kind").text(), StoredObjects.name(object));
        expected = path.endsWith("o0") ? expected : put(expected, List.of(path.split("/")), object);
      }
      assertThat(document.value()).isEqualTo(expected);
    }
  }

  @Test
  void anUnchangedNamespaceIsShared() {
    Value kept = object("A", "a", "one", 1);
    List<Value> lists = List.of(ListValue.of(kept, object("A", "b", "two", 1)));
    InventoryDocument first = next(InventoryDocument.EMPTY, lists);
    InventoryDocument second = next(first, List.of(ListValue.of(kept, object("A", "b", "two", 2))));

    assertThat(next(first, lists)).isSameAs(first);
    assertThat(second.value().at("namespace").at("a"))
        .isSameAs(first.value().at("namespace").at("a"));
  }
}

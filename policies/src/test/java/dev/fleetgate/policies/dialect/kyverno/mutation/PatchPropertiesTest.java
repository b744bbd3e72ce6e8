package dev.fleetgate.policies.dialect.kyverno.mutation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.RandomValues;
import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code -Dkyverno.patch.rounds=1000000} is the long form. */
class PatchPropertiesTest {
  private static final int ROUNDS = Integer.getInteger("kyverno.patch.rounds", 1500);
  private static final List<String> KEYS =
      List.of("containers", "env", "ports", "name", "name", "protocol", "containerPort", "$patch");
  private static final List<String> ANCHORS =
      List.of("%s", "%s", "%s", "(%s)", "<(%s)", "+(%s)", "X(%s)");
  private static final List<String> TEXTS = List.of("a", "b", "*", "", "(a)", "delete", "replace");
  private static final MergeSchema ENV =
      MergeSchema.of(pod(MapValue.EMPTY)).field("spec").field("containers").field("env");
  private static final MergeSchema PORTS =
      MergeSchema.of(pod(MapValue.EMPTY)).field("spec").field("containers").field("ports");

  private final Random random = new Random(19);
  private final RandomValues values = new RandomValues(random);
  private final Steps steps = Steps.unlimited();

  @Test
  void theDifferenceOfTwoObjectsLeadsFromOneToTheOther() throws PatchException {
    for (int round = 0; round < ROUNDS; round++) {
      MapValue before = pod(values.map(3));
      MapValue after = pod(values.map(3));
      String text = Json.text(Diff.between(before, after, steps));
      // Kyverno finds nothing under an empty key.
      if (!text.contains("//")) {
        assertThat(Json6902Patch.compile(text, steps).applyTo(before, steps))
            .as(text)
            .isEqualTo(after);
      }
    }
  }

  @Test
  void mergingTwiceChangesNoMoreThanOnce() throws PatchException {
    for (int round = 0; round < ROUNDS; round++) {
      MapValue object = pod(MapValue.EMPTY.with("containers", keyed("name")));
      KyvernoPatch patch =
          StrategicMergePatch.compile(
              MapValue.EMPTY.with("spec", MapValue.EMPTY.with("containers", keyed("name"))), steps);
      MapValue once = patch.applyTo(object, steps);
      assertThat(patch.applyTo(once, steps)).isSameAs(once);
      assertThat(names(once)).containsAll(names(object)).doesNotHaveDuplicates();
    }
  }

  @Test
  void theLinearMergeOfListsAgreesWithTheGeneralOne() throws PatchException {
    KustomizeMerge merge = new KustomizeMerge(steps);
    for (int round = 0; round < ROUNDS; round++) {
      MergeSchema schema = random.nextBoolean() ? ENV : PORTS;
      List<String> keys = Objects.requireNonNull(schema.keys());
      ListValue current = keyed(keys.toArray(String[]::new));
      ListValue patch = keyed(keys.toArray(String[]::new));
      assertThat(new KeyedListMerge(merge, schema, steps).merge(current, patch))
          .isEqualTo(
              new AmbiguousListMerge(keys, steps)
                  .merge(
                      current, patch, (item, change) -> merge.merge(item, change, schema.item())));
    }
  }

  @Test
  void anyMergeEndsSoonWithAnObjectOrAnErrorAndLeavesThePatchAsItWas() {
    int changed = 0;
    for (int round = 0; round < 3 * ROUNDS; round++) {
      MapValue object = pod(tree(4, false));
      Steps budget = Steps.atMost(200_000);
      try {
        KyvernoPatch patch =
            StrategicMergePatch.compile(MapValue.EMPTY.with("spec", tree(4, true)), budget);
        MapValue result = patch.applyTo(object, budget);
        assertThat(patch.applyTo(object, budget)).isEqualTo(result);
        changed += result.equals(object) ? 0 : 1;
      } catch (PatchException error) {
        assertThat(error).hasMessageMatching(".*(wrong node kind|unknown patch strategy).*");
      }
    }
    assertThat(changed).isGreaterThan(ROUNDS / 5);
  }

  @Test
  void damagedTextEndsSoonWithAnObjectOrAnError() {
    String intact =
        """
        - {op: add, path: /spec/a/0/b, value: &v [1, "x", {k: ~}]}
        - op: copy
          from: /spec/a
          path: /spec/a/-
        - {op: test, path: /spec/a/-1/0/b, value: *v}
        """;
    String damage = "[]{}:,-&*!|>'\"\\#%/~09 \n\t\0é";
    int applied = 0;
    for (int round = 0; round < ROUNDS; round++) {
      StringBuilder text = new StringBuilder(intact);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(
            at, at + random.nextInt(2), "" + damage.charAt(random.nextInt(damage.length())));
      }
      Steps budget = Steps.atMost(200_000);
      try {
        Json6902Patch.compile(text.toString(), budget).applyTo(pod(values.map(2)), budget);
        applied++;
      } catch (PatchException error) {
        assertThat(error.getMessage()).isNotBlank();
      }
    }
    assertThat(applied).isPositive();
  }

  @Test
  void aLongListCostsStepsInProportion() throws PatchException {
    List<Value> containers =
        IntStream.range(0, 5000)
            .<Value>mapToObj(i -> MapValue.builder().put("name", "c" + i).build())
            .toList();
    MapValue object = pod(MapValue.EMPTY.with("containers", ListValue.copyOf(containers)));
    KyvernoPatch patch =
        StrategicMergePatch.compile(
            Yaml.value("spec: {containers: [{(name): '*', tty: true}]}"), steps);

    assertThat(patch.applyTo(object, Steps.atMost(1_000_000)).at("spec").at("containers").items())
        .hasSize(5000)
        .allMatch(container -> container.at("tty").equals(BoolValue.TRUE));
    assertThatThrownBy(() -> patch.applyTo(object, Steps.atMost(50_000)))
        .isInstanceOf(Steps.Exhausted.class);
  }

  @Test
  void copiesAndPathsCannotGrowAnObjectWithoutLimit() {
    String copies = "- {op: copy, from: /spec/a, path: /spec/a/-}\n".repeat(60);
    String deep = "- {op: add, path: /spec" + "/b".repeat(50_000) + ", value: 1}";
    MapValue object = pod(Yaml.value("a: [" + "x".repeat(1000) + "]"));

    assertThatThrownBy(() -> Json6902Patch.compile(copies, steps).applyTo(object, steps))
        .hasMessageContaining("the patch would add more than");
    assertThatThrownBy(() -> Json6902Patch.compile(deep, steps).applyTo(object, steps))
        .hasMessageContaining("would nest deeper than");
  }

  @Test
  void nestedAnchorsCannotGrowAPatchWithoutLimit() throws PatchException {
    Value container = Yaml.value("{name: c, env: [{name: e}]}");
    MapValue object =
        pod(
            MapValue.EMPTY.with(
                "containers", ListValue.copyOf(Collections.nCopies(5000, container))));
    KyvernoPatch patch =
        StrategicMergePatch.compile(
            Yaml.value("spec: {containers: [{(name): '*', env: [{(name): '*', value: v}]}]}"),
            steps);

    assertThatThrownBy(() -> patch.applyTo(object, steps))
        .hasMessageContaining("the patch is larger than");
  }

  @Test
  void aliasesAndNestingInTextAreBounded() {
    StringBuilder aliases = new StringBuilder("- &a0 [x]\n");
    for (int i = 1; i < 60; i++) {
      aliases.append("- &a%d [*a%d, *a%2$d]\n".formatted(i, i - 1));
    }

    assertThatThrownBy(() -> Json6902Patch.compile(aliases.toString(), steps))
        .hasMessageContaining("the patch is larger than");
    assertThatThrownBy(() -> Json6902Patch.compile("- ".repeat(100_000), steps))
        .hasMessageContaining("too deep");
  }

  /** Items with distinct values for the keys. */
  private ListValue keyed(String... keys) {
    Set<MapValue> identities = new LinkedHashSet<>();
    for (int count = random.nextInt(5); count > 0; count--) {
      MapValue.Builder identity = MapValue.builder();
      Stream.of(keys).forEach(key -> identity.put(key, "k" + random.nextInt(4)));
      identities.add(identity.build());
    }
    return ListValue.from(
        identities, item -> item.with("f" + random.nextInt(2), new StringValue(values.text())));
  }

  private Value tree(int depth, boolean anchors) {
    int form = depth == 4 ? 9 : random.nextInt(depth == 0 ? 3 : 10);
    if (form < 3) {
      return form == 0 ? values.value(0) : new StringValue(pick(TEXTS));
    }
    if (depth % 2 == 1 ? form < 8 : form < 4) {
      return ListValue.copyOf(
          Stream.generate(() -> tree(depth - 1, anchors)).limit(random.nextInt(4)).toList());
    }
    MapValue.Builder map = MapValue.builder();
    for (int count = random.nextInt(4); count > 0; count--) {
      String key = depth == 4 && random.nextBoolean() ? "containers" : pick(KEYS);
      map.put(anchors ? pick(ANCHORS).replace("%s", key) : key, tree(depth - 1, anchors));
    }
    return map.build();
  }

  private String pick(List<String> texts) {
    return texts.get(random.nextInt(texts.size()));
  }

  private static List<Value> names(Value pod) {
    return pod.at("spec").at("containers").items().stream().map(item -> item.at("name")).toList();
  }

  private static MapValue pod(Value spec) {
    return MapValue.builder().put("apiVersion", "v1").put("kind", "Pod").put("spec", spec).build();
  }
}

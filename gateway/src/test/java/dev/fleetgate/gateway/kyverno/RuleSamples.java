package dev.fleetgate.gateway.kyverno;

import dev.fleetgate.policies.dialect.kyverno.pattern.GoFormat;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded patterns, operands and objects, from so few keys and values that they often meet. */
record RuleSamples(Random random) {
  private static final List<Value> SCALARS =
      Json.parse(
              """
              [null, true, false, 0, 1, 5, -3, 60, 1024, 0.5, 1.5, 5.25, 1e-7, "", " ", "a", "ab",
               "abc", "a b", "é😀", "true", "0", "1", "5", "+5", "05", "5.0", "1.5", "-3", "60", "1e3",
               "0x10", "1_0", ".", "-", "m", "Mi", "1k", "1Ki", "1024", "1000m", "500m",
               "1m", "60s", "1h", "90m", "1h30m", "0s", "-1s", "1.5h", "1Gi", "1024Mi", "0.1n", "1n",
               "1.2.3", "1.10.0", "1.2.3-rc.1", "1.2.3+b", "v1.2.3", "*", "?", "?*", "a*", "*b*", "a?",
               "??", "1*", "*E*", "1-10", "-5-5", "1!-10", "1m-2h", "1Mi-2Gi", "0.5-1.5", "<nil>",
               "[]", "[1]", "[\\"a\\", \\"5\\"]", "[\\"a*\\", null]", "null", "\\"a\\"", "[a]", "{}"]""")
          .items();
  private static final List<Value> FEW = Json.parse("[\"a\", \"a\", \"b\", 1, null]").items();

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  Value scalar() {
    return SCALARS.get(random.nextInt(SCALARS.size()));
  }

  ListValue list(int most, Supplier<Value> item) {
    return ListValue.copyOf(Stream.generate(item).limit(random.nextInt(most + 1)).toList());
  }

  Value operand() {
    return switch (random.nextInt(12)) {
      case 0, 1 -> list(3, this::scalar);
      case 2 -> list(2, this::few);
      case 3 -> MapValue.builder().put("a", few()).build();
      default -> scalar();
    };
  }

  Value scalarPattern() {
    if (random.nextInt(4) == 0) {
      return scalar();
    }
    StringBuilder text = new StringBuilder(term());
    while (random.nextInt(3) == 0) {
      text.append(oneOf("|", " | ", "&", " & ")).append(term());
    }
    return new StringValue(text.toString());
  }

  private String term() {
    return oneOf("", "", "!", ">", "<", ">=", "<=", ">= ")
        + GoFormat.sprint(scalar(), Steps.unlimited());
  }

  private Value few() {
    return FEW.get(random.nextInt(FEW.size()));
  }

  /** A key's name usually decides its type, in patterns and in objects alike. */
  MapValue tree(int depth, boolean pattern) {
    MapValue.Builder map = MapValue.builder();
    for (String key :
        depth == 0 ? List.of("a", "b") : List.of("a", "b", "list", "map", "rows", "texts")) {
      if (random.nextInt(100) < (pattern ? (depth == 0 ? 60 : 30) : 80)) {
        map.put(pattern ? anchored(key) : key, member(key, depth, pattern));
      }
    }
    return map.build();
  }

  private Value member(String key, int depth, boolean pattern) {
    return switch (random.nextInt(20) == 0 ? "" : key) {
      case "map" -> tree(depth - 1, pattern);
      case "list" -> list(2, () -> tree(depth - 1, pattern));
      case "rows" -> list(2, () -> list(2, () -> tree(0, pattern)));
      case "texts" -> list(2, this::few);
      default ->
          pattern && random.nextBoolean() ? new StringValue(oneOf("*", "?*", "!b", "a|b")) : few();
    };
  }

  private String anchored(String key) {
    return oneOf("%s", "%s", "%s", "(%s)", "=(%s)", "=(%s)", "<(%s)", "X(%s)").formatted(key);
  }

  Value treePattern() {
    MapValue spec = tree(2, true);
    if (random.nextInt(5) == 0) {
      spec = spec.with("^(list)", ListValue.of(tree(0, true), tree(1, true)));
    }
    MapValue.Builder pattern = MapValue.builder();
    if (random.nextInt(4) == 0) {
      // Kyverno refuses a value that is not a string only under keys without anchors.
      String key = anchored("labels");
      Value team = key.equals("labels") ? new StringValue("a") : few();
      MapValue labels =
          MapValue.builder()
              .put(anchored(oneOf("app*", "a?p/x", "none*")), oneOf("a", "*", "!a"))
              .put(anchored("team"), team)
              .build();
      pattern.put(oneOf("metadata", "=(metadata)"), MapValue.builder().put(key, labels).build());
      return random.nextBoolean() ? pattern.build() : pattern.put("spec", spec).build();
    }
    return pattern.put("spec", spec).build();
  }

  /** No two of its labels match one glob, since Kyverno would pick one of them at random. */
  Value object(int number, Value spec) {
    MapValue labels =
        MapValue.builder()
            .put(oneOf("app", "app/x", "x"), oneOf("a", "b"))
            .put(oneOf("team", "z"), oneOf("a", "b"))
            .build();
    MapValue metadata = MapValue.builder().put("name", "o" + number).build();
    return MapValue.builder()
        .put("apiVersion", "example.com/v1")
        .put("kind", "Sample")
        .put("metadata", random.nextInt(6) == 0 ? metadata : metadata.with("labels", labels))
        .put("spec", spec)
        .build();
  }
}

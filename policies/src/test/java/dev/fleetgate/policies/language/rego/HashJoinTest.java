package dev.fleetgate.policies.language.rego;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.language.rego.eval.RegoCache;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A body gives the same with an index of the inventory as with a scan of it, in fewer steps. */
class HashJoinTest {
  private static final long PLENTY = 100_000_000;
  private static final String HELPERS =
      """
      flat(o) := concat(",", sort([concat("=", [k, v]) | some k, v in o.labels]))
      near(o) := o.host if o.port != input.port
      ambiguous(o) := host if some host in o.hosts
      wanted := input.host
      suffix := ".example"
      """;

  private static final String PAIRS =
      "o := ALL[_].v1.Site[x]; o.hosts[_] == input.hosts[_]; o.ports[_] == input.ports[_]";

  private final RegoCache cache = new RegoCache();
  private final Random random = new Random(7);

  static Stream<String> indexed() {
    return """
        o := ALL[ns][_].Site[name]; o.host == input.host; x := [ns, name]
        input.host == ALL[x][_].Site[_].host
        ALL[_].v1.Site[x].hosts[_] = input.hosts[_]
        h := input.hosts[_]; o := ALL[_][v].Site[x]; startswith(v, "v"); o.hosts[_] == h; o.port != 3
        o := ALL[_][_].Site[x]; not o.port == 3; mine := flat(input); flat(o) == mine
        o := ALL[_][_][input.kind][x]; o.host == wanted
        o := ALL[_][_].Site[x]; o.port == input.port; lower(o.host) == lower(input.host)
        o := ALL[_][_].Site[x]; [o.host, o.port] == [input.host, input.port]
        o := ALL[_][_].Site[x]; o.labels == input.labels
        o := ALL[_][_].Site[x]; {h | h := o.hosts[_]} == {h | h := input.hosts[_]}
        o := ALL[_][_].Site[x]; o.labels[k] == input.labels[k]
        o := ALL[_][_].Site[x]; concat("", [o.host, suffix]) == $"{input.host}.example"
        x := [n | ALL[_][_].Site[n].host == input.host]; count(x) > 0
        some x, o in ALL.n1.v1.Site; o.host == input.host
        x = o.host; x = input.host; o = ALL[_][_].Site[_]
        """
        .lines();
  }

  static Stream<String> all() {
    return Stream.concat(
        indexed(),
        """
        o := ALL[_][_].Site[x]; near(o) == input.host
        o := ALL[_][_].Site[x]; count(o.hosts) < 2; ambiguous(o) == input.host
        o := ALL[_][_].Site[x]; count(input.hosts) < 2; o.host == ambiguous(input)
        o := ALL[_][_].Site[x]; not o.host == input.host
        o := ALL[_][_].Site[x]; p := ALL.n1.v1.Site[_]; o.host == p.host; p.port == input.port
        o := ALL[_][_].Site[x]; mine := input.hosts[i]; [h | h := o.hosts[i]] == [mine]
        o := ALL[_][_].Site[x]; o.host == wanted with input.host as "h1"
        o := ALL[_][_].Site[x]; lower(o.host) == input.host with lower as "h1"
        o := ALL[input.labels.ns][_].Site[x]; o.host == input.host
        ALL[_][_].Site[x].hosts[0] == input.host
        some x, versions in ALL; some o in versions.v1.Site; o.host == input.host
        x := 1; every h in input.hosts { ALL[_][_].Site[_].host == h }
        """
            .lines());
  }

  @ParameterizedTest
  @MethodSource("all")
  void theResultIsThatOfAScanWhileTheInventoryChanges(String body) {
    RegoProgram joined = joined(body);
    RegoProgram scanning = scanning(body);
    MapValue namespaces = namespaces(7, 6, 5);
    int found = 0;
    for (int round = 0; round < 150; round++) {
      namespaces = change(namespaces, 5);
      Value input = site(5);
      RegoResult expected = evaluate(scanning, input, namespaces, Steps.unlimited());
      assertThat(evaluate(joined, input, namespaces, Steps.unlimited())).isEqualTo(expected);
      found += expected instanceof RegoResult.Members all && !all.values().isEmpty() ? 1 : 0;
    }
    assertThat(found).isPositive();
  }

  @ParameterizedTest
  @MethodSource("indexed")
  void aRequestTakesAFractionOfTheStepsOfAScan(String body) {
    MapValue namespaces = namespaces(3, 400, 100_000);
    Value input =
        Json.parse(
            """
            {"kind": "Site", "host": "new", "hosts": ["new"], "port": 1, "labels": {"app": "new"}}""");
    RegoProgram joined = joined(body);
    steps(joined, input, namespaces);
    assertThat(steps(joined, input, namespaces))
        .isLessThan(steps(scanning(body), input, namespaces) / 10);
  }

  @Test
  void aChangeCostsAFractionOfTheFirstIndexing() {
    RegoProgram program = joined("o := ALL[_][_].Site[x]; flat(o) == flat(input)");
    MapValue namespaces = namespaces(40, 40, 100_000);
    Value input = site(100_000);
    long first = steps(program, input, namespaces);
    assertThat(steps(program, input, change(namespaces, 100_000))).isLessThan(first / 20);
  }

  @Test
  void aRequestWithManyPairsOfKeysDoesNotRunOutOfBudget() {
    MapValue namespaces = MapValue.EMPTY.with("n1", under(MapValue.EMPTY.with("s", pairs(1))));
    assertThat(evaluate(joined(PAIRS), pairs(5000), namespaces, Steps.unlimited()))
        .isEqualTo(new RegoResult.Members(List.of(new StringValue("s"))));
  }

  @Test
  void anObjectWithManyPairsOfKeysCostsOtherRequestsLittle() {
    MapValue namespaces = MapValue.EMPTY.with("n1", under(MapValue.EMPTY.with("s", pairs(3000))));
    assertThat(evaluate(joined(PAIRS), pairs(1), namespaces, Steps.atMost(500_000)))
        .isEqualTo(new RegoResult.Members(List.of(new StringValue("s"))));
  }

  @Test
  void anIndexThatRunsOutOfWorkIsKeptAndMissesNothing() {
    RegoProgram program = joined("ALL[_].v1.Site[x].host == input.host");
    // Hashing it costs 25,000 steps, so the work runs out before the last site.
    Value costly = MapValue.builder().put("host", "h".repeat(400_000)).build();
    Value cheap = MapValue.builder().put("host", "h").build();
    MapValue.Builder sites = MapValue.builder();
    IntStream.range(0, 2100).forEach(i -> sites.put("s" + i, costly));
    MapValue namespaces = MapValue.EMPTY.with("n1", under(sites.put("last", cheap).build()));
    RegoResult last = new RegoResult.Members(List.of(new StringValue("last")));
    assertThat(evaluate(program, cheap, namespaces, Steps.unlimited())).isEqualTo(last);
    assertThat(evaluate(program, cheap, namespaces, Steps.atMost(5_000_000))).isEqualTo(last);
  }

  @Test
  void theInventoryIsNotReadBeforeTheScanIsReached() {
    RegoResult result =
        joined("input.absent == ALL[x][_].Site[_].host")
            .evaluate(
                MapValue.EMPTY,
                reference -> {
                  throw new AssertionError("read");
                },
                Instant.EPOCH,
                Steps.unlimited());
    assertThat(result).isEqualTo(new RegoResult.Members(List.of()));
  }

  private static RegoProgram joined(String body) {
    return program(body.replace("ALL", "data.inventory.namespace"), "");
  }

  /** Only a scan that names the inventory itself is indexed. */
  private static RegoProgram scanning(String body) {
    return program(body.replace("ALL", "plain"), "plain := data.inventory.namespace");
  }

  private static RegoProgram program(String body, String more) {
    String source = "package p\nfound contains x if { %s }\n%s%s".formatted(body, HELPERS, more);
    RegoCompilation compilation =
        RegoProgram.compile(source, List.of(), Syntax.V1, "found", "inventory");
    assertThat(compilation).isInstanceOf(RegoCompilation.Compiled.class);
    return ((RegoCompilation.Compiled) compilation).program();
  }

  private long steps(RegoProgram program, Value input, MapValue namespaces) {
    Steps steps = Steps.atMost(PLENTY);
    evaluate(program, input, namespaces, steps);
    return PLENTY - steps.left();
  }

  private RegoResult evaluate(RegoProgram program, Value input, MapValue namespaces, Steps steps) {
    return program.evaluate(
        input,
        reference -> MapValue.EMPTY.with("namespace", namespaces),
        HostFunctions.NONE,
        member -> member.equals(RegoCache.EXTERNAL) ? cache : new RegoCache(),
        FactReader.onlyTime(Instant.EPOCH),
        steps);
  }

  private MapValue namespaces(int count, int sitesEach, int values) {
    MapValue.Builder namespaces = MapValue.builder();
    for (int i = 0; i < count; i++) {
      MapValue.Builder sites = MapValue.builder();
      for (int j = 0; j < sitesEach; j++) {
        sites.put("s" + i + "-" + j, site(values));
      }
      namespaces.put("n" + i, under(sites.build()));
    }
    return namespaces.build();
  }

  /** Adds, replaces or removes a site, or removes a namespace. */
  private MapValue change(MapValue namespaces, int values) {
    int index = random.nextInt(8);
    String name = "s" + index + "-" + random.nextInt(8);
    MapValue sites =
        namespaces.at("n" + index).at("v1").at("Site") instanceof MapValue some
            ? some
            : MapValue.EMPTY;
    int choice = random.nextInt(20);
    return choice == 0
        ? namespaces.without("n" + index)
        : namespaces.with(
            "n" + index, under(choice < 5 ? sites.without(name) : sites.with(name, site(values))));
  }

  private static MapValue pairs(int each) {
    Value numbers = ListValue.copyOf(IntStream.range(0, each).mapToObj(IntValue::of).toList());
    return MapValue.builder().put("hosts", numbers).put("ports", numbers).build();
  }

  private static MapValue under(MapValue sites) {
    return MapValue.EMPTY.with("v1", MapValue.EMPTY.with("Site", sites));
  }

  /** Equal numbers are spelt differently, and equal labels come in either order. */
  private Value site(int values) {
    String hosts =
        IntStream.range(0, random.nextInt(3))
            .mapToObj(i -> "\"h" + random.nextInt(values) + "\"")
            .collect(Collectors.joining(","));
    String labels =
        random.nextBoolean()
            ? "\"app\": \"%s\", \"ns\": \"n1\""
            : "\"ns\": \"n1\", \"app\": \"%s\"";
    MapValue site =
        (MapValue)
            Json.parse(
                """
                {"kind": "Site", "host": "h%d", "hosts": [%s], "port": %d%s, "labels": {%s}}"""
                    .formatted(
                        random.nextInt(values),
                        hosts,
                        random.nextInt(values),
                        random.nextBoolean() ? "" : ".0",
                        labels.formatted(random.nextInt(values))));
    return random.nextInt(10) == 0 ? site.without("host") : site;
  }
}

package dev.fleetgate.policies.dialect.kyverno.context;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.ResourceRead;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiPathTest {
  private static final List<Value> PODS =
      Yaml.value(
              """
              - {kind: Pod, metadata: {name: a}, spec: {nodeName: "x,y", hostNetwork: true}}
              - {kind: Pod, metadata: {name: b}, spec: {nodeName: z}}
              - {kind: Pod, metadata: {name: c}, spec: {}}
              """)
          .items();

  private final List<FactKey> asked = new ArrayList<>();

  private final FactReader cluster =
      new FactReader() {
        @Override
        public Value read(FactKey key) {
          FactKey plain = key instanceof FactKey.Computed computed ? computed.plain() : key;
          asked.add(plain);
          return plain instanceof FactKey.Selected ? ListValue.copyOf(PODS) : PODS.get(0);
        }

        @Override
        public Instant now() {
          return Instant.EPOCH;
        }
      };

  /** Every variable has the same text. */
  private Value get(String path, String variable) {
    asked.clear();
    return ApiPath.parse(path)
        .get(
            new ClusterReader(""),
            cluster,
            Steps.unlimited(),
            template -> new StringValue(":" + variable));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /api/v1/namespaces/{{v}}                           | shop    | namespace "shop"
          /api/v1/namespaces/{{v}}/status                    | shop    | namespace "shop"
          /api/v1/namespaces/{{ a.{{b}} }}/pods/             | shop    | the list of Pod in "shop"
          /api/v1/namespaces/shop/pods/web-{{ join('/?', a) }}/status | 1 | Pod "shop/web-1"
          /apis/apps/v1/namespaces/shop/{{v}}                | statefulsets | the list of StatefulSet in "shop"
          /apis/{{v}}/namespaces/shop/deployments/a          | apps/v1 | Deployment "shop/a"
          /apis/{{v}}/v1/deployments                         | apps    | the list of Deployment
          /apis/rbac.authorization.k8s.io/v1/clusterroles/a%3Ab | _    | ClusterRole "a:b"
          /api/v1/pods?labelSelector=a%3D{{v}},!b,c+notin+(d)&limit=5 | x | the list of Pod with "a=x,!b,c!=d"
          /api/v1/pods?labelSelector=a in ({{v}})            | x, y    | the list of Pod with "a in (x,y)"
          /api/v1/pods?labelSelector={{v}}                   | a=b,c   | the list of Pod with "a=b,c"
          /api/v1/pods?labelSelector={{v}}=b                 | x.io/a  | the list of Pod with "x.io/a=b"
          /version                                           | _       | the document /version
          /apis/{{v}}                                        | apps/v1 | the document /apis/apps/v1
          """)
  void aPathAsksForOneFact(String path, String variable, String fact) {
    get(path, variable);
    assertThat(asked).map(FactKey::describe).containsExactly(fact);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          fieldSelector=spec.nodeName={{v}}                    | x,y               | a
          fieldSelector=spec.host={{v}}                        | z                 | b
          fieldSelector=spec.nodeName=                         | _                 | c
          fieldSelector=spec.hostNetwork==false,metadata.name!=c | _               | b
          fieldSelector={{v}}                                  | metadata.name%3Db | b
          limit=2                                              | _                 | ab
          """)
  void aQueryNarrowsTheList(String query, String variable, String names) {
    List<Value> items = get("/api/v1/pods?" + query, variable).at("items").items();
    assertThat(items.stream().map(StoredObjects::name).collect(Collectors.joining()))
        .isEqualTo(names);
  }

  @Test
  void aLimitCountsTheRest() {
    assertThat(get("/api/v1/pods?limit=1", "").at("metadata").at("remainingItemCount"))
        .isEqualTo(new IntValue(2));
  }

  @Test
  void noTextChangesWhatIsRead() {
    List<String> pieces =
        List.of(
            "a", "b", "/", "..", ".", "%2F", "?", "&", ",", "=", "!", " ", "(", ")", "\\",
            "secrets");
    Random random = new Random(19);
    int read = 0;
    for (int i = 0; i < 3000; i++) {
      String text =
          random
              .ints(random.nextInt(4), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      Map<String, FactKey> expected =
          Map.of(
              "/api/v1/namespaces/shop/pods/{{v}}",
              new FactKey.Named(new ObjectType("v1", "Pod"), "shop", text),
              "/api/v1/namespaces/{{v}}/pods?fieldSelector=a={{v}}",
              new FactKey.Selected(
                  new ObjectType("v1", "Pod"),
                  text.isEmpty() ? "never" : text,
                  LabelSelector.EVERYTHING),
              "/api/v1/pods?labelSelector=a={{v}}",
              new FactKey.Selected(
                  new ObjectType("v1", "Pod"),
                  "",
                  new LabelSelector(
                      List.of(
                          new LabelSelector.Requirement(
                              "a", LabelSelector.Operator.IN, List.of(text))))));
      for (Map.Entry<String, FactKey> path : expected.entrySet()) {
        try {
          get(path.getKey(), text);
          assertThat(asked).as(text).containsExactly(path.getValue());
          read++;
        } catch (ContextException impossible) {
          assertThat(impossible.isAbsent()).as(text).isTrue();
          assertThat(asked).as(text).isEmpty();
        }
      }
    }
    assertThat(read).isBetween(1000, 8000);
  }

  @Test
  void aSelectorReadsBackAsItIsWritten() {
    Random random = new Random(19);
    for (int i = 0; i < 500; i++) {
      List<LabelSelector.Requirement> terms = new ArrayList<>();
      for (int n = random.nextInt(4); n > 0; n--) {
        LabelSelector.Operator operator = LabelSelector.Operator.values()[random.nextInt(4)];
        List<String> values = List.of("", "in", "a.b").subList(random.nextInt(3), 3);
        terms.add(
            new LabelSelector.Requirement(
                List.of("in", "notin", "x.io/a").get(random.nextInt(3)),
                operator,
                operator.name().endsWith("IN") ? values : List.of()));
      }
      LabelSelector selector = new LabelSelector(terms);
      assertThat(SelectorSyntax.parse(selector.query())).isEqualTo(selector);
    }
  }

  @Test
  void anyPathIsReadOrRefused() {
    List<String> pieces =
        List.of(
            "/api",
            "/apis",
            "/v1",
            "/namespaces",
            "/pods",
            "/",
            "{{v}}",
            "{{",
            "}}",
            "?",
            "&",
            "=",
            "%",
            "labelSelector=",
            "fieldSelector=",
            "\\",
            ",");
    Random random = new Random(19);
    int read = 0;
    for (int i = 0; i < 3000; i++) {
      String path =
          "/api/v1"
              + random
                  .ints(random.nextInt(7), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(Collectors.joining());
      try {
        ApiPath.parse(path).requirements(new ClusterReader(""));
        get(path, "a");
        read++;
      } catch (ContextException refused) {
        assertThat(refused.getMessage()).isNotEmpty();
      }
    }
    assertThat(read).isBetween(300, 2700);
  }

  @Test
  void requirementsAreAsNarrowAsThePath() {
    ClusterReader reader = new ClusterReader("");
    assertThat(ApiPath.parse("/api/v1/namespaces/shop/secrets/a").requirements(reader))
        .isEqualTo(
            Requirements.reading(
                Set.of(
                    new Read(
                        ObjectType.SECRET, "shop", "a", LabelSelector.EVERYTHING, List.of()))));
    assertThat(
            ApiPath.parse("/apis/x.io/v1/namespaces/{{v}}/geese")
                .requirements(new ClusterReader("shop")))
        .isEqualTo(
            Requirements.of(new ResourceRead(true, ApiResource.of("x.io/v1", "geese"), "shop")));
    assertThat(ApiPath.parse("/api/v1/{{v}}").requirements(reader).seesSecrets()).isTrue();
    assertThat(ApiPath.parse("/apis/apps/v1/{{v}}").requirements(reader).seesSecrets()).isFalse();
  }
}

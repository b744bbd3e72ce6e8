package dev.fleetgate.policies.dialect.gatekeeper;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ForwardingSet;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.policy.Finding;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExpanderTest {
  private static final int CHAIN = 200;

  private final Problems problems = new Problems();
  private int readsOfParents;

  private static ObjectType type(int number) {
    return new ObjectType("example.com/v1", "Kind" + number);
  }

  private Expansion template(int parent, int generated) {
    Set<ObjectType> parents =
        new ForwardingSet<>() {
          @Override
          protected Set<ObjectType> delegate() {
            readsOfParents++;
            return Set.of(type(parent));
          }
        };
    return new Expansion(
        parent + "-" + generated,
        parents,
        List.of("spec"),
        type(generated),
        Optional.of(Finding.Action.DENY),
        Location.of(Path.of("expansions.yaml")));
  }

  private List<Expansion> chain() {
    return IntStream.range(0, CHAIN).mapToObj(n -> template(n, n + 1)).toList();
  }

  private Expander link(List<Expansion> templates) {
    Providers none = new Providers(Map.of(), Map.of(), "", false);
    return Expander.link(templates, new Mutators(List.of(), none), problems);
  }

  @Test
  void linkingAChainTakesAtMostQuadraticWork() {
    link(chain());
    assertThat(problems.all()).isEmpty();
    assertThat(readsOfParents).isLessThan(CHAIN * CHAIN);
  }

  @Test
  void findingWhatARequestExpandsToTakesLinearWork() {
    Expander expander = link(chain());
    readsOfParents = 0;
    assertThat(expander.deniedFrom(type(50))).hasSize(CHAIN - 50).doesNotContain(type(50));
    assertThat(readsOfParents).isLessThanOrEqualTo(CHAIN);
  }

  @Test
  void onlyTheTemplatesOfACycleAreRefused() {
    List<Expansion> templates = new ArrayList<>(chain());
    templates.add(template(7, 5));
    link(templates);
    assertThat(problems.errors())
        .map(Problem::message)
        .map(message -> message.split("\"", -1)[1])
        .containsExactlyInAnyOrder("5-6", "6-7", "7-5");
  }
}

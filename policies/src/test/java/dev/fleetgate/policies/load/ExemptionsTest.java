package dev.fleetgate.policies.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.reflect.Reflection;
import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExemptionsTest {
  private static final PolicySetScope SCOPE = PolicySetScope.everywhere("fleet");
  private static final int POLICIES = 100;

  private int callsOfPolicies;

  private ScopedPolicy<Policy> policy(int number) {
    Validator counting =
        Reflection.newProxy(
            Validator.class,
            (proxy, method, arguments) -> {
              callsOfPolicies++;
              return switch (method.getName()) {
                case "name" -> "policy" + number;
                case "shortNames" -> List.of("policy" + number);
                case "requirements" -> Requirements.NONE;
                case "matchRules" -> List.of();
                default -> throw new UnsupportedOperationException(method.getName());
              };
            });
    return new ScopedPolicy<>(counting, SCOPE, List.of());
  }

  private List<ScopedPolicy<Policy>> attach(int exemptions) {
    String exemption =
        """
        ---
        apiVersion: fleetgate.dev/v1
        kind: Exemption
        metadata: {name: e%1$d}
        spec: {policies: ["policy*"], namespaces: [n%1$d], reason: why}
        """;
    String text =
        IntStream.range(0, exemptions).mapToObj(exemption::formatted).collect(Collectors.joining());
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(Yaml.file(text)), new Problems());
    callsOfPolicies = 0;
    return Exemptions.attach(
            IntStream.range(0, POLICIES).mapToObj(this::policy).toList(),
            List.of(new Linker.ScopedSet(set, SCOPE)))
        .all();
  }

  @Test
  void theWorkForEachPolicyDoesNotGrowWithTheExemptions() {
    attach(1);
    int withOne = callsOfPolicies;
    attach(200);
    assertThat(callsOfPolicies).isEqualTo(withOne);
  }

  @Test
  void policiesWithTheSameExemptionsShareOneList() {
    Set<List<ScopedPolicy.ScopedExemption>> lists = Sets.newIdentityHashSet();
    attach(200).forEach(policy -> lists.add(policy.exemptions()));
    assertThat(lists.stream().map(List::size)).containsExactly(200);
  }
}

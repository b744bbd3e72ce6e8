package dev.fleetgate.policies.load;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.TestSetup;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All dialects, and what they ask of the configuration and of tests. */
public final class Dialects {
  static final List<Dialect> ALL =
      ServiceLoader.load(Dialect.class, Dialect.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .sorted(
              Comparator.comparingInt(Dialect::order)
                  .thenComparing(each -> each.getClass().getName()))
          .toList();

  private Dialects() {}

  /** Whether some dialect takes the manifest for its own. */
  public static boolean claim(Manifest manifest) {
    return ALL.stream().anyMatch(dialect -> dialect.claims(manifest));
  }

  /** Empty for a stand-in. A dialect is one package, so the policy's class tells. */
  public static Optional<Dialect> of(Policy policy) {
    String name = policy.getClass().getName();
    return ALL.stream()
        .filter(dialect -> name.startsWith(dialect.getClass().getPackageName() + "."))
        .findFirst();
  }

  /** The keys that dialects add to a policy set's configuration. */
  public static Stream<String> optionKeys() {
    return ALL.stream().flatMap(dialect -> dialect.setOptions().keySet().stream());
  }

  /** Reads those of the {@link #optionKeys} that a set's configuration has. */
  public static Set<Dialect.SetOption> readOptions(Field set) {
    return ALL.stream()
        .flatMap(dialect -> dialect.setOptions().entrySet().stream())
        .filter(option -> set.has(option.getKey()))
        .map(option -> option.getValue().apply(set.get(option.getKey())))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** The {@link Dialect#testSetup} of all dialects together. */
  public static TestSetup testSetup(List<ObjectType> written, List<ObjectType> inventory) {
    return ALL.stream()
        .map(dialect -> dialect.testSetup(written, inventory))
        .reduce(TestSetup.NONE, TestSetup::and);
  }
}

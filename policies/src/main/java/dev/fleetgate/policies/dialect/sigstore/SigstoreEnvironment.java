package dev.fleetgate.policies.dialect.sigstore;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.signature.TrustSource;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What one policy set's image policies share. */
final class SigstoreEnvironment {
  private final PolicyControllerConfig config;
  private final Map<String, TrustRootSpec> trustRoots = new HashMap<>();
  private final IncludedNamespaces namespaces;

  private SigstoreEnvironment(LinkContext context) {
    config = PolicyControllerConfig.of(context);
    namespaces = IncludedNamespaces.of(context);
    ownFirst(context, TrustRootSpec.class)
        .forEach(root -> trustRoots.putIfAbsent(root.name(), root));
  }

  static SigstoreEnvironment of(LinkContext context) {
    return context.shared(SigstoreEnvironment.class, SigstoreEnvironment::new);
  }

  static <P extends PolicyPart> Stream<P> ownFirst(LinkContext context, Class<P> type) {
    return Stream.concat(context.inSet(type).stream(), context.visible(type).stream());
  }

  PolicyControllerConfig config() {
    return config;
  }

  IncludedNamespaces namespaces() {
    return namespaces;
  }

  /** What a {@code trustRootRef} gives for a service; the gateway's own root if it is empty. */
  TrustSource trust(Field reference, TrustRootSpec.Service service) {
    String name = reference.string();
    if (name.isEmpty()) {
      return TrustSource.CONFIGURED;
    }
    TrustRootSpec root = trustRoots.get(name);
    TrustSource source = root == null ? null : root.sources().get(service);
    if (root == null) {
      reference.error(
          "TrustRoot \""
              + name
              + "\" is not defined"
              + Spelling.suggest(name, trustRoots.keySet()));
    } else if (source == null) {
      reference.error("TrustRoot \"" + name + "\" has no " + service.key());
    }
    return requireNonNullElse(source, TrustSource.CONFIGURED);
  }
}

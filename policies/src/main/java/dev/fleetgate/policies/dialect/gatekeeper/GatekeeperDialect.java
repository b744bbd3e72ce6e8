package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.dialect.gatekeeper.externaldata.AllowedProviders;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.ProviderAddresses;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.ProviderSpec;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.Edit;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.TestSetup;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Gatekeeper's kinds. */
public final class GatekeeperDialect implements Dialect {
  private static final String DOMAIN = ".gatekeeper.sh";
  private static final String CONSTRAINTS = "constraints" + DOMAIN;

  /** Gatekeeper's groups that hold nothing to run here. */
  private static final Set<String> OTHER_GROUPS =
      Set.of("status", "test", "connection", "gvkmanifest");

  private record Reader(
      String group, List<String> versions, Function<Manifest, @Nullable PolicyPart> read) {}

  private static final List<String> ALL_VERSIONS = List.of("v1", "v1beta1", "v1alpha1");
  private static final Reader CONSTRAINT = new Reader(CONSTRAINTS, ALL_VERSIONS, Constraint::read);
  private static final Map<String, Reader> READERS = readers();

  private static Map<String, Reader> readers() {
    Map<String, Reader> readers = new TreeMap<>();
    readers.put(Template.KIND, new Reader("templates" + DOMAIN, ALL_VERSIONS, Template::read));
    readers.put(
        "Config", new Reader("config" + DOMAIN, List.of("v1alpha1"), SyncSettings::readConfig));
    readers.put(
        "SyncSet", new Reader("syncset" + DOMAIN, List.of("v1alpha1"), SyncSettings::readSyncSet));
    readers.put(
        "ExpansionTemplate",
        new Reader("expansion" + DOMAIN, List.of("v1beta1", "v1alpha1"), Expansion::read));
    readers.put(
        ProviderSpec.KIND,
        new Reader("externaldata" + DOMAIN, List.of("v1beta1", "v1alpha1"), ProviderSpec::read));
    Edit.KINDS.forEach(
        kind ->
            readers.put(kind, new Reader("mutations" + DOMAIN, ALL_VERSIONS, MutatorSpec::read)));
    return readers;
  }

  @Override
  public Optional<String> countedAs(Policy policy) {
    return policy instanceof ExpansionCheck ? Optional.empty() : Optional.of(policy.name());
  }

  @Override
  public int order() {
    return 20;
  }

  /** Also claims a misspelt group, or its constraint would be taken for an unused object. */
  @Override
  public boolean claims(Manifest manifest) {
    String group = manifest.type().group();
    return manifest.type().kind().equals(Template.KIND)
        || (("." + group).endsWith(DOMAIN) && !OTHER_GROUPS.contains(group.replace(DOMAIN, "")));
  }

  @Override
  public List<PolicyPart> compile(Manifest manifest) {
    Field root = manifest.root().keys("apiVersion", "kind", "metadata", "spec", "status");
    Reader reader =
        manifest.type().group().equals(CONSTRAINTS) && !manifest.type().kind().isEmpty()
            ? CONSTRAINT
            : READERS.get(manifest.type().kind());
    if (reader == null) {
      String kinds = String.join(", ", READERS.keySet());
      root.get("kind").error("is none of " + kinds + "; a constraint's group is " + CONSTRAINTS);
      return List.of();
    }
    root.get("apiVersion")
        .required()
        .oneOf(reader.versions.stream().map(version -> reader.group + "/" + version).toList());
    root.get("metadata").get("name").requiredString();
    return Stream.ofNullable(reader.read.apply(manifest)).toList();
  }

  @Override
  public Map<String, Function<Field, SetOption>> setOptions() {
    return Map.of(
        "ignoreLabelNamespaces",
        NamespaceExclusions.OptOut::read,
        ProviderAddresses.KEY,
        ProviderAddresses::read,
        AllowedProviders.KEY,
        AllowedProviders::read);
  }

  /** As in gator. A case's inventory needs no Config, so every type in one is synced. */
  @Override
  public TestSetup testSetup(List<ObjectType> written, List<ObjectType> inventory) {
    boolean hasTemplate = written.stream().anyMatch(type -> type.kind().equals(Template.KIND));
    return new TestSetup(
        List.of(new SyncSettings(inventory, List.of())),
        hasTemplate,
        hasTemplate && written.stream().noneMatch(type -> type.group().equals(CONSTRAINTS)));
  }

  /** Gatekeeper never mutates its own objects. */
  static boolean isOwn(ObjectType type) {
    return type.group().endsWith(DOMAIN);
  }
}

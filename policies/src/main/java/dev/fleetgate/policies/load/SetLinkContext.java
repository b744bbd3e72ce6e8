package dev.fleetgate.policies.load;

import dev.fleetgate.policies.load.Linker.ScopedSet;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.LinkContext.Purpose;
import dev.fleetgate.policies.spi.policy.Memo;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One policy set's view of its cluster's sets.
 *
 * @param inputs takes note of what is looked up
 * @param sharedInputs takes note of what is looked up for shared values
 */
record SetLinkContext(
    ScopedSet own,
    List<ScopedSet> uses,
    Purpose purpose,
    Problems problems,
    List<MapValue> objects,
    Memo memo,
    LinkInputs inputs,
    LinkInputs sharedInputs)
    implements LinkContext {
  SetLinkContext noting(LinkInputs other) {
    return new SetLinkContext(own, uses, purpose, problems, objects, memo, other, sharedInputs);
  }

  @Override
  public List<MapValue> objects() {
    inputs.readsObjects = true;
    return objects;
  }

  @Override
  public <P extends PolicyPart> List<P> visible(Class<P> type) {
    inputs.types.add(type);
    return uses.stream()
        .filter(use -> use.scope().mayAffect(own.scope()))
        .flatMap(use -> use.set().parts().stream())
        .map(PolicySet.Entry::content)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  @Override
  public <P extends PolicyPart> List<P> inSet(Class<P> type) {
    inputs.types.add(type);
    return own.set().parts().stream()
        .map(PolicySet.Entry::content)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  @Override
  public List<NameGlob> tenant() {
    return own.scope().namespaces();
  }

  @Override
  public <O extends Dialect.SetOption> Optional<O> option(Class<O> type) {
    return own.scope().options().stream().filter(type::isInstance).map(type::cast).findAny();
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Two sets may hold equal parts.
  public <O extends Dialect.SetOption> Optional<O> optionOf(PolicyPart part, Class<O> type) {
    return Stream.concat(Stream.of(own), uses.stream())
        .filter(use -> use.scope().mayAffect(own.scope()))
        .filter(use -> use.set().parts().stream().anyMatch(entry -> entry.content() == part))
        .limit(1)
        .flatMap(use -> use.scope().options().stream())
        .filter(type::isInstance)
        .map(type::cast)
        .findAny();
  }

  @Override
  public String setName() {
    return own.scope().set();
  }

  @Override
  public <T> T shared(Class<T> type, Function<LinkContext, T> derive) {
    inputs.readsShared = true;
    return memo.get(type, () -> derive.apply(noting(sharedInputs)));
  }
}

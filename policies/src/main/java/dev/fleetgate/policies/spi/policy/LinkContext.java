package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What the parts of one policy set see when they become a cluster's policies. */
public interface LinkContext {
  /** What the policies are linked for. */
  enum Purpose {
    ADMISSION,
    AUDIT,
    TEST
  }

  Purpose purpose();

  /** The set's objects that belong to no dialect. */
  List<MapValue> objects();

  /**
   * The parts of this type in the set itself, and in the cluster's enforced sets that are no
   * tenant's.
   */
  <P extends PolicyPart> List<P> visible(Class<P> type);

  /** The parts of this type in the set itself. */
  <P extends PolicyPart> List<P> inSet(Class<P> type);

  /** The tenant's namespaces; none if the set is not confined. */
  List<NameGlob> tenant();

  /** Empty if the set's configuration does not give it. */
  <O extends Dialect.SetOption> Optional<O> option(Class<O> type);

  /** As {@link #option}, of the set that holds this {@link #visible} part. */
  <O extends Dialect.SetOption> Optional<O> optionOf(PolicyPart part, Class<O> type);

  /** The set's name in the configuration. */
  String setName();

  Problems problems();

  /** A value that all the set's parts derive alike, made once. */
  <T> T shared(Class<T> type, Function<LinkContext, T> derive);
}

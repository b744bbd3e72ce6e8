package dev.fleetgate.gateway.rollout;

import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.RevisionCodec;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.rollout.state.Revision;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.source.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The compiled revisions of one set's rollout. For one thread at a time. */
final class RevisionCache {
  private final RolloutFolder folder;
  private final RolloutStore store;
  private final Map<String, SetVersion> versions = new HashMap<>();

  /** Why stored revisions do not compile, so that they are not compiled again every second. */
  private final Map<String, String> refused = new HashMap<>();

  RevisionCache(RolloutFolder folder, RolloutStore store) {
    this.folder = folder;
    this.store = store;
  }

  static Revision revisionOf(SetVersion version) {
    return new Revision(version.bundle().digest(), version.bundle().commit());
  }

  void add(SetVersion version) {
    versions.put(version.bundle().digest(), version);
  }

  @Nullable SetVersion get(Revision revision) {
    return versions.get(revision.digest());
  }

  /**
   * Loads what a rollout needs, and forgets the rest. Throws if a revision that is in force cannot
   * be had; a candidate that cannot be had is left out.
   */
  StagedSet stage(Rollout rollout, PolicySetConfig set, ClusterLinker latest)
      throws CannotRunException {
    SetVersion own = latest.versionOf(set.name());
    if (own != null) {
      add(own);
    }
    List<SetVersion> inForce = new ArrayList<>();
    for (Revision revision : rollout.inForce()) {
      inForce.add(load(revision, set, latest));
    }
    SetVersion base = load(rollout.base(), set, latest);
    StagedSet.Candidate candidate = null;
    if (rollout.phase().hasTrial()) {
      try {
        candidate =
            new StagedSet.Candidate(
                load(rollout.latest(), set, latest),
                rollout.trial().stage(),
                rollout.trial().number());
      } catch (CannotRunException missing) {
        // The trial's time does not count until this replica has it.
      }
    }
    Set<String> used =
        rollout.revisionsInUse().stream().map(Revision::digest).collect(Collectors.toSet());
    versions.keySet().retainAll(used);
    refused.keySet().retainAll(used);
    return new StagedSet(rollout.settings(), List.copyOf(inForce), base, candidate);
  }

  private SetVersion load(Revision revision, PolicySetConfig set, ClusterLinker latest)
      throws CannotRunException {
    SetVersion version = get(revision);
    if (version != null) {
      return version;
    }
    String cause = refused.get(revision.digest());
    if (cause == null) {
      Problems problems = new Problems();
      Function<String, Optional<SetVersion>> decode =
          text ->
              Optional.ofNullable(
                  RevisionCodec.decode(
                      text, revision.digest(), revision.commit(), set, latest, problems));
      Optional<SetVersion> read = folder.files(revision).flatMap(decode);
      try {
        read = read.isPresent() ? read : store.files(set, revision).flatMap(decode);
      } catch (DatabaseException error) {
        throw new CannotRunException(
            "cannot read revision " + revision.name() + ": " + error.getMessage(), error);
      }
      if (read.isPresent()) {
        add(read.get());
        return read.get();
      }
      cause =
          problems.hasErrors() ? problems.errors().get(0).toString() : "its files are not stored";
      if (problems.hasErrors()) {
        refused.put(revision.digest(), cause);
      }
    }
    throw new CannotRunException("cannot use revision " + revision.name() + ": " + cause);
  }
}

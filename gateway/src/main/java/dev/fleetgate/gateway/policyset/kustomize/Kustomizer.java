package dev.fleetgate.gateway.policyset.kustomize;

import com.google.common.hash.HashCode;
import dev.fleetgate.gateway.config.KustomizeSettings;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.files.KustomizationBuilder;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds one policy set's kustomizations, each only if its inputs changed. For one thread. */
public final class Kustomizer implements KustomizationBuilder {
  private static final Duration FIRST_RETRY = Duration.ofMinutes(1);
  private static final int MAX_DOUBLINGS = 6;

  private final KustomizeProgram program;
  private final Duration firstRetry;
  private Map<HashCode, BuildResult> results = Map.of();
  private @Nullable Deadline retry;
  private int failures;

  public Kustomizer(KustomizeSettings settings, boolean tenant) {
    this(new KustomizeProgram(settings, BuildLimits.of(tenant)), FIRST_RETRY);
  }

  Kustomizer(KustomizeProgram program, Duration firstRetry) {
    this.firstRetry = firstRetry;
    this.program = program;
  }

  /** True once, some time after a build that may succeed with the same files. */
  public boolean takeRetry() {
    boolean due = retry != null && retry.passed();
    if (due) {
      retry = null;
    }
    return due;
  }

  @Override
  public Built build(List<Path> kustomizations, Inputs inputs, Problems problems) {
    List<StagedFiles> all =
        kustomizations.stream().map(path -> Stager.stage(path, inputs, problems)).toList();
    Set<Path> used = new HashSet<>();
    Set<Path> bases = new HashSet<>();
    for (StagedFiles staged : all) {
      used.addAll(staged.used());
      bases.addAll(staged.bases());
    }
    List<StagedFiles> outermost =
        all.stream().filter(staged -> !bases.contains(staged.realPath())).toList();
    if (!all.stream().allMatch(StagedFiles::isComplete)) {
      return new Built(List.of(), used);
    }
    return new Built(buildEach(outermost, inputs, problems), used);
  }

  /** It stops at the first build that does not finish, so that the deadline holds for the set. */
  private List<SourceFile> buildEach(List<StagedFiles> all, Inputs inputs, Problems problems) {
    Map<HashCode, BuildResult> known = new HashMap<>();
    List<SourceFile> files = new ArrayList<>();
    KustomizeProgram.Budget budget = program.newBudget();
    boolean finished = true;
    for (StagedFiles staged : all) {
      HashCode digest = staged.digest();
      BuildResult result = results.get(digest);
      result = result != null ? result : program.run(staged, budget);
      if (result instanceof BuildResult.Unfinished unfinished) {
        problems.error(Location.of(staged.root()), "cannot be built: " + unfinished.cause());
        finished = false;
        break;
      }
      known.put(digest, result);
      if (result instanceof BuildResult.Refused refused) {
        staged.report(refused.message(), problems);
      } else if (result instanceof BuildResult.Output output) {
        files.addAll(
            BuiltFiles.of(
                output.yaml(), staged, file -> inputs.selects(staged.root(), file), problems));
      }
    }
    results = known;
    retry = finished ? null : Deadline.in(firstRetry.multipliedBy(1L << failures));
    failures = finished ? 0 : Math.min(failures + 1, MAX_DOUBLINGS);
    return files;
  }
}

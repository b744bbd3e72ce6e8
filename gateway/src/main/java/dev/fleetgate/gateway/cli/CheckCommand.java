package dev.fleetgate.gateway.cli;

import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.cli.check.PoliciesInForce;
import dev.fleetgate.gateway.cli.check.ProviderCheck;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.KustomizeSettings;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.TestFixtures;
import dev.fleetgate.gateway.policyset.kustomize.Kustomizer;
import dev.fleetgate.gateway.security.auth.AgentTokenOwners;
import dev.fleetgate.gateway.security.auth.AgentTokens;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.RepeatedWarnings;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = "Compiles policies, and names every mistake by file and line.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class CheckCommand extends Subcommand {
  static final class Subject {
    @Parameters(
        paramLabel = "PATH",
        arity = "1..*",
        description = "Files and folders, taken as one policy set; - is standard input.")
    private List<Path> paths;

    @Option(
        names = "--config",
        paramLabel = "FILE",
        description = "A configuration, with all its policy sets.")
    private @Nullable Path config;
  }

  @ArgGroup(multiplicity = "1")
  private Subject subject;

  @Option(
      names = "--native",
      description =
          "Says which policies survive an outage of the gateway, also for paths and for clusters"
              + " without native: true.")
  private boolean forAll;

  @Option(
      names = "--kubernetes-version",
      paramLabel = "1.MINOR",
      defaultValue = "1.34",
      description = "The version to assume for native policies. Default: ${DEFAULT-VALUE}.")
  private String kubernetesVersion;

  @Option(
      names = "--list",
      description = "For paths: lists each policy with its file, and says whether it runs.")
  private boolean list;

  @Option(
      names = "--kustomize",
      description = "For paths: builds their kustomizations, with kustomize or else kubectl.")
  private boolean kustomize;

  @Option(names = "--all-warnings", description = "Prints each warning, also the repeated ones.")
  private boolean allWarnings;

  @Mixin private OutputOption output;

  private @Nullable PoliciesInForce inForce;

  @Override
  public Integer call() throws IOException, CannotRunException {
    Problems problems = new Problems();
    OutageReport outage = new OutageReport(minorVersion());
    Path config = subject.config;
    PolicyCensus census = null;
    if (config == null) {
      census = checkPaths(problems, outage);
    } else if (list) {
      throw new CannotRunException("--list is for paths; give the folder of a policy set");
    } else if (kustomize) {
      throw new CannotRunException("--kustomize is for paths; give a policy set kustomize: true");
    } else {
      checkConfig(config, problems, outage);
    }
    List<Problem> all = problems.all();
    int errors = problems.errors().size();
    List<Problem> shown = allWarnings ? all : RepeatedWarnings.grouped(all);
    List<String> lines = new ArrayList<>(shown.stream().map(Problem::toString).toList());
    if (shown.size() < all.size()) {
      lines.add("Repeated warnings are grouped. To see each, add --all-warnings or -o json.");
    }
    lines.addAll(outage.lines());
    if (census != null && (list || census.hasRefusals())) {
      lines.addAll(census.lines(list));
    }
    lines.add(
        (errors == 0 ? "ok" : count(errors, "error"))
            + (all.size() == errors ? "" : ", " + count(all.size() - errors, "warning")));
    MapValue json =
        MapValue.builder()
            .put("valid", errors == 0)
            .put("problems", ListValue.from(all, Problem::describe))
            .build();
    if (inForce != null && errors == 0) {
      lines.add(inForce.line());
    }
    json = census == null ? json : json.with("summary", census.describe());
    output.print(out(), outage.isEmpty() ? json : json.with("native", outage.describe()), lines);
    return errors == 0 ? ExitStatus.OK : ExitStatus.FINDING;
  }

  private int minorVersion() throws CannotRunException {
    Matcher version = Pattern.compile("v?1\\.(\\d{1,3})(\\.\\d.*)?").matcher(kubernetesVersion);
    if (!version.matches()) {
      throw new CannotRunException("--kubernetes-version must be a version such as 1.34");
    }
    return Integer.parseInt(version.group(1));
  }

  private PolicyCensus checkPaths(Problems problems, OutageReport outage)
      throws IOException, CannotRunException {
    PolicySet set =
        PolicySet.compile(
            Location.of(InputFiles.nameOf(subject.paths.get(0))),
            TestFixtures.leaveOut(
                InputFiles.read(
                    subject.paths,
                    FileFilter.ALL.withHiddenTests(),
                    kustomize ? new Kustomizer(KustomizeSettings.ON_PATH, false) : null,
                    problems),
                problems),
            problems);
    PolicyIndex policies =
        Linker.linkAlone(set, LinkContext.Purpose.ADMISSION, Instant.now(), problems);
    inForce = PoliciesInForce.of(policies);
    if (forAll && !problems.hasErrors()) {
      outage.add(new Engine("", MapValue.EMPTY, policies, false, false), false);
    }
    return new PolicyCensus(set.manifests());
  }

  private void checkConfig(Path config, Problems problems, OutageReport outage)
      throws CannotRunException {
    if (!Files.exists(config)) {
      throw new CannotRunException(config + ": no such file");
    }
    CompiledConfig.Reading reading =
        CompiledConfig.read(config, Map.of(), new FileWatch(), problems);
    AgentTokenOwners owners = new AgentTokenOwners();
    for (ClusterConfig cluster : Iterables.concat(reading.clusters(), reading.clusterTemplates())) {
      // A CI pipeline rarely has the credentials, so problems with them are only warnings.
      Problems ofCredentials = new Problems();

      Authenticator.read(cluster.auth(), new FileWatch(), ofCredentials);
      if (cluster.source() instanceof ClusterConfig.Source.Agent agent) {
        AgentTokens tokens = AgentTokens.read(agent, new FileWatch(), ofCredentials);
        owners.add(cluster.name(), agent.tokenFile(), tokens);
        owners
            .conflict(agent.tokenFile(), tokens)
            .ifPresent(shared -> problems.error(shared.location(), shared.message()));
      }
      new StateSources(cluster)
          .read(
              new FileWatch(),
              cluster.source() instanceof ClusterConfig.Source.Live ? ofCredentials : problems);
      ofCredentials.all().forEach(problem -> problems.warn(problem.location(), problem.message()));
    }
    CompiledConfig compiled = reading.compiled();
    if (compiled == null) {
      return;
    }
    ProviderCheck.problems(compiled.server())
        .forEach(problem -> problems.warn(Location.of(config), problem));
    inForce = PoliciesInForce.of(compiled);
    for (CompiledConfig.ClusterPolicies cluster : compiled.clusters()) {
      boolean enabled = cluster.config().webhook().nativePolicies();
      if (enabled || forAll) {
        outage.add(cluster.engine(), enabled);
      }
    }
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}

package dev.fleetgate.gateway.config;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.engine.SetContact;
import dev.fleetgate.policies.load.Dialects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.StringValue;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One item of {@code policySets}.
 *
 * @param path null after an error in it. With {@code git} it is only a name, and not on disk.
 * @param git null for a set on disk
 * @param kustomize null if its kustomizations are only followed, and not built
 * @param rollout null if a change is in force everywhere at once
 * @param location where the item is written
 */
public record PolicySetConfig(
    @Nullable Path path,
    @Nullable GitSettings git,
    FileFilter filter,
    @Nullable KustomizeSettings kustomize,
    LabelSelector clusterSelector,
    PolicySetScope scope,
    @Nullable RolloutSettings rollout,
    Location location) {
  private static final int MAX_OWNER_LENGTH = 200;

  static PolicySetConfig read(Field field, Folder folder) {
    Stream<String> keys =
        Stream.of(
            "name",
            "path",
            "git",
            "include",
            "exclude",
            "kustomize",
            "clusterSelector",
            "namespaces",
            "mode",
            "mayExempt",
            "noNewViolations",
            "owner",
            "helpUrl",
            "rollout");
    field.keys(Stream.concat(keys, Dialects.optionKeys()).toArray(String[]::new));
    // A blank list must not turn a tenant's set into the fleet's.
    List<Field> namespaces =
        field.has("namespaces") ? field.get("namespaces").nonEmptyList() : List.of();
    GitSettings git = field.has("git") ? GitSettings.read(field.get("git"), folder) : null;
    return new PolicySetConfig(
        path(field, git, folder),
        git,
        new FileFilter(globs(field.get("include")), globs(field.get("exclude"))),
        KustomizeSettings.read(field.get("kustomize"), folder),
        LabelSelector.read(field.get("clusterSelector")),
        new PolicySetScope(
            field.get("name").string(),
            field.get("mode").choice(CaseFormat.LOWER_HYPHEN, Mode.ENFORCE),
            namespaces.stream().map(NameGlob::readNamespace).toList(),
            Dialects.readOptions(field),
            Set.copyOf(field.get("mayExempt").strings()),
            field.get("noNewViolations").flag(),
            new SetContact(owner(field.get("owner")), WebLinks.read(field.get("helpUrl")))),
        RolloutSettings.read(field.get("rollout")),
        field.location());
  }

  /** The API server drops a warning that has a control character. */
  private static String owner(Field field) {
    String owner = field.string().strip();
    if (owner.length() > MAX_OWNER_LENGTH || CharMatcher.javaIsoControl().matchesAnyOf(owner)) {
      field.error("must be one line of at most " + MAX_OWNER_LENGTH + " characters");
    }
    return owner;
  }

  private static @Nullable Path path(Field set, @Nullable GitSettings git, Folder folder) {
    Field path = set.get("path");
    if (set.has("git")) {
      return git == null ? null : git.nameOf(path);
    }
    return path.requiredString().isBlank() ? null : folder.resolve(path);
  }

  public String name() {
    return scope.set();
  }

  private static List<PathMatcher> globs(Field field) {
    List<PathMatcher> globs = new ArrayList<>();
    for (Field item : field.value() instanceof StringValue ? List.of(field) : field.list()) {
      try {
        globs.add(FileFilter.glob(item.requiredString()));
      } catch (PatternSyntaxException error) {
        item.error("is not a glob: " + error.getDescription());
      }
    }
    return globs;
  }
}

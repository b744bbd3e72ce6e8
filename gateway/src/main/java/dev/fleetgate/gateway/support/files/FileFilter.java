package dev.fleetgate.gateway.support.files;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;

/**
 * Picks files by their path below a folder. With no {@code include}, all are included.
 *
 * @param hiddenTests also picks the test file in each hidden {@code .kyverno-test} folder
 */
public record FileFilter(
    List<PathMatcher> include, List<PathMatcher> exclude, boolean hiddenTests) {
  public static final FileFilter ALL = new FileFilter(List.of(), List.of());

  public FileFilter(List<PathMatcher> include, List<PathMatcher> exclude) {
    this(include, exclude, false);
  }

  public FileFilter withHiddenTests() {
    return new FileFilter(include, exclude, true);
  }

  /**
   * As in {@code .gitignore}: {@code **}{@code /} also stands for no folder, a glob without a slash
   * matches at any depth, and one that matches a folder covers what is in it.
   */
  public static PathMatcher glob(String pattern) {
    String trimmed = pattern.replaceFirst("/$", "");
    String anchored = trimmed.contains("/") ? trimmed.replaceFirst("^\\.?/", "") : "**/" + trimmed;
    return new Glob(
        pattern,
        FileSystems.getDefault()
            .getPathMatcher("glob:" + anchored.replace("**/", "{**/,}") + "{,/**}"));
  }

  /** Equal by its pattern, so that a reload can tell that a filter is unchanged. */
  private record Glob(String pattern, PathMatcher matcher) implements PathMatcher {
    @Override
    public boolean matches(Path path) {
      return matcher.matches(path);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Glob glob && pattern.equals(glob.pattern);
    }

    @Override
    public int hashCode() {
      return pattern.hashCode();
    }
  }

  boolean accepts(Path relative) {
    return (include.isEmpty() || include.stream().anyMatch(glob -> glob.matches(relative)))
        && exclude.stream().noneMatch(glob -> glob.matches(relative));
  }
}

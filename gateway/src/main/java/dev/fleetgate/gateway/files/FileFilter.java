package dev.fleetgate.gateway.files;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;

/** Picks files by their path below a folder. With no {@code include}, all are included. */
public record FileFilter(List<PathMatcher> include, List<PathMatcher> exclude) {
  public static final FileFilter ALL = new FileFilter(List.of(), List.of());

  /**
   * As in {@code .gitignore}: {@code **}{@code /} also stands for no folder, a glob without a slash
   * matches at any depth, and one that matches a folder covers what is in it.
   */
  public static PathMatcher glob(String pattern) {
    String trimmed = pattern.replaceFirst("/$", "");
    String anchored = trimmed.contains("/") ? trimmed.replaceFirst("^\\.?/", "") : "**/" + trimmed;
    return FileSystems.getDefault()
        .getPathMatcher("glob:" + anchored.replace("**/", "{**/,}") + "{,/**}");
  }

  boolean accepts(Path relative) {
    return (include.isEmpty() || include.stream().anyMatch(glob -> glob.matches(relative)))
        && exclude.stream().noneMatch(glob -> glob.matches(relative));
  }
}

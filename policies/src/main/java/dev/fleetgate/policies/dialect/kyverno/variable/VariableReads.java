package dev.fleetgate.policies.dialect.kyverno.variable;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the expressions that a policy's author wrote can read. Expressions that arrive in
 * substituted text are not in it; they can read the request, but no fact.
 */
public final class VariableReads {
  public static final VariableReads NONE = new VariableReads(Set.of(), Set.of());

  private final Set<String> sources;
  private final Set<List<String>> paths;

  VariableReads(Set<String> sources, Set<List<String>> paths) {
    this.sources = sources;
    this.paths = paths;
  }

  public VariableReads plus(VariableReads other) {
    return sum(List.of(this, other));
  }

  static VariableReads sum(List<VariableReads> all) {
    Set<String> sources = new HashSet<>();
    Set<List<String>> paths = new HashSet<>();
    for (VariableReads each : all) {
      sources.addAll(each.sources);
      paths.addAll(each.paths);
    }
    return new VariableReads(sources, paths);
  }

  /** With what the entries read that it names, directly or through later entries. */
  public VariableReads through(List<? extends ContextEntry> entries) {
    VariableReads all = this;
    for (int i = entries.size() - 1; i >= 0; i--) {
      if (all.names(entries.get(i).name())) {
        all = all.plus(entries.get(i).reads());
      }
    }
    return all;
  }

  /** Whether it would load the context entry of that name. */
  public boolean names(String entry) {
    for (String source : sources) {
      if (mentions(source, entry)) {
        return true;
      }
    }
    return false;
  }

  /** Kyverno loads an entry whose name is a word anywhere in an expression, unless after a dot. */
  static boolean mentions(String source, String name) {
    if (name.isEmpty()) {
      return false;
    }
    for (int at = source.indexOf(name); at >= 0; at = source.indexOf(name, at + 1)) {
      char before = at == 0 ? ' ' : source.charAt(at - 1);
      int end = at + name.length();
      char after = end == source.length() ? ' ' : source.charAt(end);
      if (before != '.' && !isAlphanumeric(before) && after != '_' && !isAlphanumeric(after)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isAlphanumeric(char character) {
    return character < 0x80 && Character.isLetterOrDigit(character);
  }

  /** Whether it can read this path, something in it, or a whole that holds it. */
  public boolean mayRead(String... path) {
    return overlaps(List.of(path), 0);
  }

  /** As {@link #mayRead}, but a whole that holds the path does not count. */
  boolean selects(String... path) {
    return overlaps(List.of(path), path.length);
  }

  private boolean overlaps(List<String> path, int leastLength) {
    for (List<String> read : paths) {
      int shared = Math.min(read.size(), path.size());
      if (shared >= leastLength && read.subList(0, shared).equals(path.subList(0, shared))) {
        return true;
      }
    }
    return false;
  }

  /** Whether it can depend on who makes the request. */
  public boolean user() {
    return roles()
        || mayRead("request", "userInfo")
        || mayRead("serviceAccountName")
        || mayRead("serviceAccountNamespace");
  }

  public boolean roles() {
    return mayRead("request", "roles") || mayRead("request", "clusterRoles");
  }

  /** For an expression with a placeholder: each path ends before the key that is not known. */
  VariableReads endingBefore(String placeholder) {
    Set<List<String>> known = new HashSet<>();
    for (List<String> path : paths) {
      List<String> start = path.stream().takeWhile(key -> !key.contains(placeholder)).toList();
      // A root that is computed is chosen by substituted text, which reaches no fact.
      if (!start.isEmpty() || path.isEmpty()) {
        known.add(start);
      }
    }
    return new VariableReads(sources, known);
  }
}

package dev.fleetgate.gateway.policyset.kustomize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The copy of a kustomization and of all that it uses. Its folders and files are only numbered, so
 * it is the same wherever the originals lie.
 */
final class StagedFiles {
  static final String ROOT = "folder-0";

  private static final Pattern STAGED_PATH =
      Pattern.compile(
          "[\\w./-]*(input-\\d+)\\.yaml|[\\w./-]*(folder-\\d+)(?:/kustomization\\.yaml)?");
  private static final int MAX_MESSAGE = 600;

  /** A file as the user knows it, with the objects that it holds. */
  record Original(Path path, List<Manifest> objects) {}

  private final Path root;
  private final Map<String, byte[]> contents = new TreeMap<>();
  private final Map<String, Original> originals = new HashMap<>();
  private final Set<Path> used = new HashSet<>();
  private final Map<Path, String> folders = new LinkedHashMap<>();
  private boolean holdsSecrets;
  private boolean complete = true;

  StagedFiles(Path root) {
    this.root = root;
  }

  /** The outermost kustomization. */
  Path root() {
    return root;
  }

  /** The real path of its folder. */
  Path realPath() {
    return folders.keySet().stream().findFirst().orElse(root);
  }

  /** The real paths of the other kustomizations' folders. */
  List<Path> bases() {
    return folders.keySet().stream().skip(1).toList();
  }

  Set<Path> used() {
    return used;
  }

  boolean isComplete() {
    return complete;
  }

  void markIncomplete() {
    complete = false;
  }

  void markSecret() {
    holdsSecrets = true;
  }

  Optional<String> folderOf(Path realPath) {
    return Optional.ofNullable(folders.get(realPath));
  }

  String addFolder(Path kustomization, Path realPath) {
    String name = "folder-" + folders.size();
    folders.put(realPath, name);
    originals.put(name, new Original(kustomization.normalize(), List.of()));
    return name;
  }

  void putKustomization(String folder, Value kustomization) {
    contents.put(folder + "/kustomization.yaml", Json.text(kustomization).getBytes(UTF_8));
  }

  /** Returns the path by which the folder's kustomization names it. */
  String addFile(String folder, byte[] content, Original original) {
    String name = "input-" + originals.size();
    originals.put(name, original);
    contents.put(folder + "/" + name + ".yaml", content);
    return "./" + name + ".yaml";
  }

  HashCode digest() {
    Hasher hasher = Hashing.sha256().newHasher();
    contents.forEach(
        (name, content) -> hasher.putString(name, UTF_8).putInt(content.length).putBytes(content));
    return hasher.hash();
  }

  void writeTo(Path folder) throws IOException {
    for (Map.Entry<String, byte[]> file : contents.entrySet()) {
      Path path = folder.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.write(path, file.getValue());
    }
  }

  /** The last file that a text of the program names, or else the outermost kustomization. */
  Original lastNamedIn(String text) {
    return STAGED_PATH
        .matcher(text)
        .results()
        .map(this::originalOf)
        .reduce((first, next) -> next)
        .orElse(requireNonNull(originals.get(ROOT)));
  }

  private Original originalOf(MatchResult staged) {
    String name = requireNonNullElse(staged.group(1), staged.group(2));
    return originals.getOrDefault(name, new Original(root, List.of()));
  }

  /** Reports the program's error at the file that it is about, and with the files' own names. */
  void report(String error, Problems problems) {
    String text =
        error
            .lines()
            .filter(line -> !line.startsWith("#"))
            .collect(Collectors.joining(" "))
            .replaceFirst("^[Ee]rror: ", "");
    // The cause comes last, after a clause for each kustomization on the way to it.
    String cause = text.substring(Math.max(0, text.length() - MAX_MESSAGE));
    String message =
        holdsSecrets
            ? "its message could quote a Secret; run \"kustomize build\" to see it"
            : STAGED_PATH
                .matcher(cause)
                .replaceAll(
                    staged -> Matcher.quoteReplacement(originalOf(staged).path().toString()));
    problems.error(Location.of(lastNamedIn(text).path()), "kustomize failed: " + message.strip());
  }
}

package dev.fleetgate.gateway.policyset.kustomize;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.support.files.FileTree;
import dev.fleetgate.gateway.support.files.KustomizationBuilder;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Copies a kustomization with its bases and files, from what the policy set may read. */
final class Stager {
  private record Pending(Path kustomization, String folder) {}

  private final KustomizationBuilder.Inputs inputs;
  private final StagedFiles staged;
  private final Problems problems = new Problems();
  private final Deque<Pending> pending = new ArrayDeque<>();

  private Stager(Path root, KustomizationBuilder.Inputs inputs) {
    this.inputs = inputs;
    this.staged = new StagedFiles(root);
  }

  static StagedFiles stage(Path root, KustomizationBuilder.Inputs inputs, Problems problems) {
    Stager stager = new Stager(root, inputs);
    try {
      stager.folderFor(root);
      while (!stager.pending.isEmpty()) {
        stager.copy(stager.pending.remove());
      }
    } catch (IOException error) {
      stager.problems.error(Location.of(root), "cannot be read: " + Disk.cause(error));
    }
    if (stager.problems.hasErrors()) {
      stager.staged.markIncomplete();
    }
    problems.addAll(stager.problems.all());
    return stager.staged;
  }

  private String folderFor(Path kustomization) throws IOException {
    Path real = inputs.tree().realPath(kustomization.resolveSibling("."));
    Optional<String> known = staged.folderOf(real);
    if (known.isPresent()) {
      return known.get();
    }
    String folder = staged.addFolder(kustomization, real);
    pending.add(new Pending(kustomization, folder));
    return folder;
  }

  private void copy(Pending next) throws IOException {
    SourceFile file = read(next.kustomization);
    List<Field> documents = file == null ? List.of() : Documents.read(file, problems);
    if (documents.size() == 1) {
      KustomizationRewriter rewriter = new KustomizationRewriter(new References(next));
      staged.putKustomization(
          next.folder, rewriter.rewrite(documents.get(0), next.folder.equals(StagedFiles.ROOT)));
    } else if (file != null && !problems.hasErrors()) {
      problems.error(Location.of(file.name()), "a kustomization must be one YAML document");
    }
  }

  private @Nullable SourceFile read(Path path) throws IOException {
    staged.used().add(inputs.tree().realPath(path));
    SourceFile file = inputs.read(path);
    if (file == null) {
      staged.markIncomplete();
      return null;
    }
    return new SourceFile(path.normalize().toString(), file.content());
  }

  /** Stages what one kustomization names. Each method gives the name to write in its place. */
  final class References {
    private final Pending owner;

    private References(Pending owner) {
      this.owner = owner;
    }

    /** A file of objects, or the folder of another kustomization. */
    String resource(Field reference) {
      return at(
          reference,
          reference.requiredString(),
          path ->
              inputs.tree().typeOf(path) == FileTree.EntryType.FOLDER
                  ? base(reference, path)
                  : yaml(path, true));
    }

    /** A YAML or JSON file that names no further file, such as a patch. */
    String document(Field reference) {
      return at(reference, reference.requiredString(), path -> yaml(path, false));
    }

    /** A file that a generator takes as it is. */
    String data(Field reference, String name) {
      return at(
          reference,
          name,
          path -> {
            SourceFile file = read(path);
            return file == null ? "" : add(file.content(), path, List.of());
          });
    }

    /** Documents that name further files, so that each is rewritten. They may be inline. */
    String rewritten(Field reference, Function<Field, Value> rewrite) {
      Function<List<Field>, byte[]> join =
          documents ->
              documents.stream()
                  .map(rewrite)
                  .map(Json::text)
                  .collect(Collectors.joining("\n---\n", "---\n", "\n"))
                  .getBytes(UTF_8);
      if (isInline(reference)) {
        return add(join.apply(Documents.embedded(reference)), owner.kustomization, List.of());
      }
      return at(
          reference,
          reference.requiredString(),
          path -> {
            SourceFile file = read(path);
            return file == null
                ? ""
                : add(join.apply(Documents.read(file, problems)), path, List.of());
          });
    }

    /** Inline text goes into a file too, as kustomize takes what it cannot parse for a path. */
    String documentOrInline(Field reference) {
      return isInline(reference)
          ? add(reference.string().getBytes(UTF_8), owner.kustomization, List.of())
          : document(reference);
    }

    void noteSecret() {
      staged.markSecret();
    }

    private static boolean isInline(Field reference) {
      return reference.string().contains("\n") || reference.string().startsWith("{");
    }

    private String base(Field reference, Path folder) throws IOException {
      Path kustomization = inputs.kustomizationIn(folder).orElse(null);
      if (kustomization == null) {
        reference.error("is a folder without a kustomization");
        return "";
      }
      Optional<String> refusal = inputs.refusal(kustomization);
      refusal.ifPresent(reference::error);
      String name = refusal.isPresent() ? "" : folderFor(kustomization);
      if (name.equals(StagedFiles.ROOT)) {
        reference.error("leads back to " + staged.root() + ", which makes a cycle");
      }
      return "../" + name;
    }

    /** Parsing it here gives a mistake its line, and holds its aliases to the usual limit. */
    private String yaml(Path path, boolean objects) throws IOException {
      SourceFile file = read(path);
      String text = file == null ? null : Documents.text(file, problems);
      if (file == null || text == null) {
        return "";
      }
      List<Manifest> manifests = List.of();
      if (objects) {
        manifests = Manifest.readAll(file, problems);
        manifests.stream()
            .filter(each -> !each.isObject())
            .forEach(
                each -> each.root().error("a kustomization's resource needs apiVersion and kind"));
      } else {
        Documents.read(file, problems);
      }
      if (manifests.stream().anyMatch(each -> each.type().equals(ObjectType.SECRET))) {
        noteSecret();
      }
      return add(text.getBytes(UTF_8), path, manifests);
    }

    private String add(byte[] content, Path path, List<Manifest> objects) {
      return staged.addFile(
          owner.folder, content, new StagedFiles.Original(path.normalize(), objects));
    }

    private String at(Field reference, String name, Copy copy) {
      if (name.contains("://") || name.startsWith("git@")) {
        reference.error("is remote, and a build fetches nothing; keep a copy in the repository");
        return "";
      }
      try {
        Path path = owner.kustomization.resolveSibling(name);
        Optional<String> refusal = inputs.refusal(path);
        refusal.ifPresent(reference::error);
        return refusal.isPresent() || name.isBlank() ? "" : copy.of(path);
      } catch (InvalidPathException error) {
        reference.error("is not a path: " + error.getReason());
      } catch (IOException error) {
        reference.error("cannot be read: " + Disk.cause(error));
      }
      return "";
    }
  }

  @FunctionalInterface
  private interface Copy {
    String of(Path path) throws IOException;
  }
}

package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A Kyverno test, with the content of the files that it names.
 *
 * @param policies with their bindings and exceptions
 * @param cluster the objects that policies can read
 * @param user a {@code UserInfo} document, present or not
 */
record KyvernoSuite(
    List<Manifest> policies,
    List<Manifest> resources,
    List<MapValue> cluster,
    KyvernoValues values,
    Field user,
    List<KyvernoExpectation> results) {

  static String nameOf(Manifest test) {
    Stream<String> names = Stream.of(test.name(), test.root().value().at("name").text());
    return names.filter(name -> !name.isEmpty()).findFirst().orElse("kyverno-test");
  }

  static KyvernoSuite read(Manifest test, Problems problems) {
    Field root = test.root().reportingTo(problems);
    root.strict()
        .keys(
            "apiVersion",
            "kind",
            "metadata",
            "name",
            "policies",
            "exceptions",
            "resources",
            "targetResources",
            "jsonPayload",
            "variables",
            "values",
            "userinfo",
            "context",
            "paramResources",
            "clusterResources",
            "results",
            "checks");
    root.get("apiVersion").oneOf(List.of("cli.kyverno.io/v1alpha1"));
    List<Manifest> policies = new ArrayList<>(all(root.get("policies").nonEmptyList(), problems));
    policies.addAll(all(root.get("exceptions").list(), problems));
    List<Manifest> resources = distinct(objects(root.get("resources").list(), problems));
    KyvernoValues values =
        new KyvernoValues(
            root.get("values").present()
                ? root.get("values")
                : document(root.get("variables"), problems));
    Field user = document(root.get("userinfo"), problems);
    user.strict().keys("apiVersion", "kind", "metadata", "userInfo", "roles", "clusterRoles");
    List<MapValue> cluster = new ArrayList<>(values.namespaces());
    cluster.addAll(KyvernoRequests.bindingsOf(user));
    Field context = document(root.get("context"), problems);
    distinct(clusterOf(root, context, resources, problems))
        .forEach(each -> cluster.add(each.stored()));
    context.get("spec").get("images").list().forEach(image -> cluster.add(factsOf(image.value())));
    return new KyvernoSuite(
        policies,
        resources,
        cluster,
        values,
        user,
        root.get("results").list().stream().map(KyvernoExpectation::read).toList());
  }

  /** For an image of Kyverno's {@code Context}, which also repeats the parts of its name. */
  private static MapValue factsOf(Value image) {
    String resolved = image.at("resolvedImage").text();
    String digest =
        Stream.of(image.at("digest").text(), resolved.substring(resolved.indexOf('@') + 1))
            .filter(ImageReference::isDigest)
            .findFirst()
            .orElse("");
    MapValue spec =
        MapValue.builder()
            .put("image", image.at("image"))
            .put("digest", digest)
            .put("index", image.at("imageIndex"))
            .put("manifest", image.at("manifest"))
            .put("config", image.at("config"))
            .build();
    return MapValue.builder()
        .put("apiVersion", StatedImages.TYPE.apiVersion())
        .put("kind", StatedImages.TYPE.kind())
        .put("spec", spec)
        .build();
  }

  private static List<Manifest> clusterOf(
      Field root, Field context, List<Manifest> resources, Problems problems) {
    List<Manifest> objects = new ArrayList<>(objects(root.get("paramResources").list(), problems));
    List<Field> specs = new ArrayList<>(List.of(context));
    all(root.get("clusterResources").list(), problems).forEach(each -> specs.add(each.root()));
    for (Field spec : specs.stream().map(each -> each.get("spec")).toList()) {
      spec.get("resources").list().forEach(object -> objects.add(Manifest.of(object)));
      for (Field definitions : spec.get("crds").list()) {
        objects.addAll(manifests(root, definitions, problems));
      }
    }
    // As in Kyverno's runner, the resources under test are then in the cluster too.
    if (!root.get("clusterResources").list().isEmpty()) {
      objects.addAll(resources);
    }
    return objects;
  }

  /** Of two objects with one identity, the first counts. */
  private static List<Manifest> distinct(List<Manifest> objects) {
    Set<List<Object>> seen = new HashSet<>();
    return objects.stream()
        .filter(
            each -> seen.add(List.of(each.type(), KyvernoRequests.namespaceOf(each), each.name())))
        .toList();
  }

  static List<Manifest> objects(List<Field> paths, Problems problems) {
    List<Manifest> objects = all(paths, problems);
    objects.stream()
        .filter(each -> !each.isObject())
        .forEach(each -> each.root().error("not a Kubernetes object: it lacks apiVersion or kind"));
    return objects;
  }

  private static List<Manifest> all(List<Field> paths, Problems problems) {
    Set<String> seen = new HashSet<>();
    return paths.stream()
        .filter(path -> seen.add(path.string()))
        .flatMap(path -> manifests(path, path, problems).stream())
        .toList();
  }

  /** The first document of the file at a path; the absent field itself if there is no path. */
  private static Field document(Field path, Problems problems) {
    List<Manifest> documents = path.present() ? manifests(path, path, problems) : List.of();
    return documents.isEmpty() ? path.get("content") : documents.get(0).root();
  }

  /** The path is resolved against the file that holds {@code base}. */
  private static List<Manifest> manifests(Field base, Field path, Problems problems) {
    if (path.string().contains("://")) {
      path.reportingTo(problems).error("is a URL, but a test reads only local files");
      return List.of();
    }
    Path resolved = new Folder(Path.of(base.location().file())).resolve(path);
    return ManifestFiles.gather(resolved, FileFilter.ALL, new FileWatch(), problems).stream()
        .flatMap(file -> Manifest.readAll(file, problems).stream())
        .toList();
  }
}

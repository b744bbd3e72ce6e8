package dev.fleetgate.gateway.parity;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import tools.jackson.databind.node.ObjectNode;

/** A kind that holds a Pod or its template. */
enum Workload {
  POD("v1", "Pod", "", "{}"),
  POD_TEMPLATE("v1", "PodTemplate", "/template", "{}"),
  CONTROLLER("v1", "ReplicationController", "/spec/template", "{spec: {selector: {app: web}}}"),
  DEPLOYMENT("apps/v1", "Deployment"),
  REPLICA_SET("apps/v1", "ReplicaSet"),
  STATEFUL_SET("apps/v1", "StatefulSet"),
  DAEMON_SET("apps/v1", "DaemonSet"),
  JOB("batch/v1", "Job", "/spec/template", "{}"),
  CRON_JOB(
      "batch/v1", "CronJob", "/spec/jobTemplate/spec/template", "{spec: {schedule: '@daily'}}");

  final String apiVersion;
  final String kind;
  final String templatePointer;
  private final String rest;

  Workload(String apiVersion, String kind) {
    this(apiVersion, kind, "/spec/template", "{spec: {selector: {matchLabels: {app: web}}}}");
  }

  Workload(String apiVersion, String kind, String templatePointer, String rest) {
    this.apiVersion = apiVersion;
    this.kind = kind;
    this.templatePointer = templatePointer;
    this.rest = rest;
  }

  /** Half of the time a Pod. */
  static Workload pick(Random random) {
    return random.nextBoolean() ? POD : Trees.pick(random, List.of(values()));
  }

  String resource() {
    return kind.toLowerCase(Locale.ROOT) + "s";
  }

  String collection(String namespace) {
    return (apiVersion.equals("v1") ? "/api/" : "/apis/")
        + "%s/namespaces/%s/%s".formatted(apiVersion, namespace, resource());
  }

  ObjectNode around(String name, ObjectNode template) {
    ObjectNode object = Trees.yaml(rest).put("apiVersion", apiVersion).put("kind", kind);
    ObjectNode inner = Trees.merge(object.withObject(templatePointer), template);
    if (apiVersion.equals("batch/v1")) {
      inner.withObjectProperty("spec").put("restartPolicy", "Never");
    }
    object.withObjectProperty("metadata").put("name", name);
    return object;
  }
}

package dev.fleetgate.policies.exemption;

import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.Value;

/** The name by which an exemption knows a request's object. */
public enum ObjectName {
  /** Its own; or, before it has one, its {@code generateName}. */
  OWN,
  /** As in k-rail: its controller's, else its own, else its label {@code name}. */
  BY_CONTROLLER;

  public String of(AdmissionRequest request) {
    Value metadata =
        (request.object().isNull() ? request.oldObject() : request.object()).at("metadata");
    String own = request.name().isEmpty() ? metadata.at("name").text() : request.name();
    if (this == OWN) {
      return own.isEmpty() ? metadata.at("generateName").text() : own;
    }
    for (Value owner : metadata.at("ownerReferences").items()) {
      if (owner.at("controller") == BoolValue.TRUE && !owner.at("name").text().isEmpty()) {
        return owner.at("name").text();
      }
    }
    return own.isEmpty() ? metadata.at("labels").at("name").text() : own;
  }
}

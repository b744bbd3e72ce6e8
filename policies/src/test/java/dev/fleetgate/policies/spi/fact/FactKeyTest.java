package dev.fleetgate.policies.spi.fact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FactKeyTest {
  private static final ObjectType POD = new ObjectType("v1", "Pod");

  static Stream<Arguments> keys() {
    return Stream.of(
        Arguments.of(
            new FactKey.Named(POD, "shop", "web"),
            "{'type':'object','apiVersion':'v1','kind':'Pod','namespace':'shop','name':'web'}"),
        Arguments.of(
            FactKey.namespace("shop"),
            "{'type':'object','apiVersion':'v1','kind':'Namespace','name':'shop'}"),
        Arguments.of(new FactKey.Inventory(POD), "{'type':'list','apiVersion':'v1','kind':'Pod'}"),
        Arguments.of(
            new FactKey.Selected(POD, "shop", LabelSelector.EVERYTHING),
            "{'type':'list','apiVersion':'v1','kind':'Pod','namespace':'shop'}"),
        Arguments.of(
            new FactKey.SchemaOf(new ApiResource("example.com", "v1", "widgets")),
            "{'type':'object','apiVersion':'apiextensions.k8s.io/v1','kind':'CustomResourceDefinition','name':'widgets.example.com'}"),
        Arguments.of(
            new FactKey.ResourceMapping(POD), "{'type':'kind','apiVersion':'v1','kind':'Pod'}"),
        Arguments.of(
            new FactKey.KindMapping(new ApiResource("", "v1", "pods")),
            "{'type':'resource','group':'','version':'v1','resource':'pods'}"),
        Arguments.of(
            new FactKey.ServerDocument("/version"), "{'type':'document','path':'/version'}"),
        Arguments.of(
            new FactKey.Computed(FactKey.namespace("shop"), "a Namespace"),
            "{'type':'object','apiVersion':'v1','kind':'Namespace','name':'shop'}"),
        Arguments.of(
            new FactKey.Access(MapValue.builder().put("user", "ci").build()),
            "{'type':'access','spec':{'user':'ci'}}"));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void theStoredFormIsThatOfExistingRecords(FactKey key, String stored) {
    assertThat(Json.text(key.encode())).isEqualTo(stored.replace('\'', '"'));
  }
}

package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.model.source.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the attestors of one item of {@code verifyImages}. An unknown key is an error, since a
 * misspelt {@code subject} or {@code count} would change who may sign.
 */
final class AttestorReader {
  private static final List<String> KINDS = List.of("keys", "certificates", "keyless", "attestor");

  private final AttestorTemplate.Scope scope;
  private final ImageRuleSource source;

  AttestorReader(AttestorTemplate.Scope scope, ImageRuleSource source) {
    this.scope = scope;
    this.source = source;
  }

  /** The set that the older fields {@code key} or {@code issuer} stand for, if there is one. */
  static List<Field> ofOlderFields(Field entry) {
    Field empty = entry.get("attestors").withItems(List.of());
    Field item;
    if (!entry.get("key").string().isEmpty()) {
      item = entry.get("key").nestedIn(List.of("keys", "publicKeys"));
    } else if (Stream.of("issuer", "subject").anyMatch(key -> entry.get(key).present())) {
      Field keyless = entry.get("issuer").nestedIn(List.of("issuer"));
      for (String key : List.of("subject", "roots", "additionalExtensions")) {
        keyless = keyless.with(key, entry.get(key));
      }
      item = keyless.nestedIn(List.of("keyless"));
    } else {
      Stream.of("roots", "additionalExtensions")
          .map(entry::get)
          .filter(Field::present)
          .forEach(field -> field.error("works only with issuer; put it under keyless"));
      return List.of();
    }
    return List.of(empty.withItems(List.of(item)).nestedIn(List.of("entries")));
  }

  List<AttestorSet> readAll(List<Field> sets) {
    return sets.stream().map(this::read).toList();
  }

  private AttestorSet read(Field set) {
    set.strict().keys("count", "entries");
    List<AttestorSet.Member> entries = new ArrayList<>();
    long most = 0;
    for (Field item : set.get("entries").nonEmptyList()) {
      item.strict()
          .keys(
              "keys",
              "certificates",
              "keyless",
              "attestor",
              "annotations",
              "repository",
              "signatureAlgorithm");
      List<String> kinds = KINDS.stream().filter(kind -> item.get(kind).present()).toList();
      if (kinds.size() != 1) {
        item.error("needs exactly one of " + String.join(", ", KINDS));
        most++;
      } else if (kinds.get(0).equals("attestor")) {
        entries.add(new AttestorSet.Nested(read(item.get("attestor"))));
        most++;
      } else {
        AttestorTemplate template = new AttestorTemplate(item, kinds.get(0), scope);
        entries.add(new AttestorSet.Single(template));
        most += isSupported(item, kinds.get(0)) ? check(template, item.get(kinds.get(0))) : 1;
      }
    }
    int count = set.get("count").integer(0, Integer.MAX_VALUE, 0);
    if (count > most) {
      set.get("count").error("is more than the number of entries, so no image could pass");
    }
    return new AttestorSet(count, List.copyOf(entries));
  }

  /** Checks the fields and their types. */
  private boolean isSupported(Field item, String kind) {
    Field signer = item.get(kind);
    item.get("annotations").members().values().forEach(Field::string);
    item.get("repository").string();
    item.get("signatureAlgorithm").string();
    checkLogs(signer);
    switch (kind) {
      case "keys" -> {
        checkTexts(signer, List.of("publicKeys", "signatureAlgorithm", "kms"), "secret");
        signer.get("secret").strict().keys("name", "namespace");
        return isNotInKms(signer.get("publicKeys")) && isNotInKms(signer.get("kms"));
      }
      case "certificates" -> checkTexts(signer, List.of("cert", "certChain"));
      default -> {
        checkTexts(
            signer,
            List.of("issuer", "issuerRegExp", "subject", "subjectRegExp", "roots"),
            "additionalExtensions");
        signer.get("additionalExtensions").members().values().forEach(Field::string);
      }
    }
    return true;
  }

  private static void checkTexts(Field signer, List<String> texts, String... others) {
    signer
        .strict()
        .keys(
            Stream.of(texts, List.of(others), List.of("rekor", "ctlog"))
                .flatMap(List::stream)
                .toArray(String[]::new));
    texts.forEach(key -> signer.get(key).string());
  }

  private static void checkLogs(Field signer) {
    Field rekor = signer.get("rekor").strict().keys("url", "pubkey", "ignoreTlog");
    Field ctlog = signer.get("ctlog").strict().keys("ignoreSCT", "pubkey", "tsaCertChain");
    rekor.get("ignoreTlog").flag();
    ctlog.get("ignoreSCT").flag();
    Stream.of(rekor.get("url"), rekor.get("pubkey"), ctlog.get("pubkey"), ctlog.get("tsaCertChain"))
        .forEach(Field::string);
  }

  private boolean isNotInKms(Field key) {
    String text = key.value().text();
    if (CosignSettings.isKms(text)) {
      source.refuse(key, "KMS keys", CosignSettings.NO_KMS);
      return false;
    }
    return true;
  }

  /** Gives the most attestors that it can stand for. */
  private static int check(AttestorTemplate template, Field signer) {
    String kms = signer.value().at("kms").text();
    if (kms.contains("{{") && !CosignSettings.isInSecret(kms)) {
      signer.get("kms").error(CosignSettings.NO_KMS);
    }
    try {
      List<Attestor> attestors = template.constant();
      if (attestors == null) {
        return Integer.MAX_VALUE;
      }
      for (Attestor attestor : attestors) {
        attestor.verifier().problem().ifPresent(signer::error);
      }
      return attestors.size();
    } catch (ImageException mistake) {
      signer.error(String.valueOf(mistake.getMessage()));
      return 1;
    }
  }
}

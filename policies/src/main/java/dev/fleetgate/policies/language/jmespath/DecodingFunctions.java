package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;

import dev.fleetgate.policies.model.certificate.CertificateJson;
import dev.fleetgate.policies.model.source.YamlReader;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.CertificateRequest;
import dev.fleetgate.policies.support.crypto.Malformed;
import dev.fleetgate.policies.support.crypto.PemBlock;
import dev.fleetgate.policies.support.crypto.PublicKey;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;

/** Kyverno's functions of base64, JSON, YAML and X.509. */
final class DecodingFunctions {
  /** What a parsed value can take for each character of its text. */
  private static final int BYTES_PER_JSON_CHARACTER = 16;

  private DecodingFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add(
        "base64_encode",
        call -> call.text(Base64.getEncoder().encodeToString(GoBytes.encode(call.string(0)))),
        STRING);
    table.add("base64_decode", DecodingFunctions::decodeBase64, STRING);
    table.add("parse_json", DecodingFunctions::parseJson, STRING);
    table.add("parse_yaml", DecodingFunctions::parseYaml, STRING);
    table.add("x509_decode", DecodingFunctions::decodeX509, STRING);
  }

  private static Value decodeBase64(JmesPathArguments call) {
    byte[] bytes = GoBytes.fromBase64(call.string(0), Base64.getDecoder(), call.context());
    if (bytes == null) {
      throw call.error("illegal base64 data");
    }
    call.context().work(bytes.length / 2);
    return call.text(GoBytes.decode(bytes));
  }

  private static Value parseJson(JmesPathArguments call) {
    String text = call.string(0);
    call.context().allocate((long) BYTES_PER_JSON_CHARACTER * text.length());
    try {
      return JmesPathValues.parseJson(text);
    } catch (StreamConstraintsException tooLarge) {
      throw JmesPathException.limit(
          "parse_json: the text is nested too deeply, or has too long a number");
    } catch (JacksonException malformed) {
      call.context().work(500);
      throw call.error("the text is not valid JSON");
    }
  }

  private static Value parseYaml(JmesPathArguments call) {
    Value value = YamlReader.parse(call.parsed(0), DecodingFunctions::number, call.context());
    if (value == null) {
      throw call.error("the text is not valid YAML");
    }
    return value;
  }

  private static Value number(BigInteger number) {
    return JmesPathValues.number(number.doubleValue());
  }

  private static Value decodeX509(JmesPathArguments call) {
    JmesPathContext context = call.context();
    CertificateJson json =
        new CertificateJson(context, DecodingFunctions::number, key -> rsaKey(key, call));
    try {
      List<PemBlock> blocks = PemBlock.all(call.string(0), context);
      if (blocks.isEmpty()) {
        throw call.error("failed to decode PEM block");
      }
      byte[] der = blocks.get(0).content();
      return switch (blocks.get(0).label()) {
        case "CERTIFICATE" -> json.certificate(only(Certificate.parseAll(der, context), call));
        case "CERTIFICATE REQUEST" -> json.request(CertificateRequest.parse(der, context));
        default ->
            throw call.error("PEM block neither contains a CERTIFICATE or CERTIFICATE REQUEST");
      };
    } catch (Malformed malformed) {
      throw call.error("malformed certificate");
    } catch (BudgetExceeded tooLarge) {
      throw JmesPathException.limit("x509_decode: " + tooLarge.getMessage());
    }
  }

  private static Certificate only(List<Certificate> certificates, JmesPathArguments call) {
    if (certificates.size() != 1) {
      throw call.error("malformed certificate");
    }
    return certificates.get(0);
  }

  private static Value rsaKey(PublicKey key, JmesPathArguments call) {
    if (!(key instanceof PublicKey.Rsa rsa)) {
      throw call.error("certificate should use rsa algorithm");
    }
    long bits = rsa.modulus().bitLength();
    call.context().work(bits / 2 + bits * bits / 20_000);
    return MapValue.builder()
        .put("N", call.text(rsa.modulus().toString()))
        .put("E", number(rsa.exponent()))
        .build();
  }
}

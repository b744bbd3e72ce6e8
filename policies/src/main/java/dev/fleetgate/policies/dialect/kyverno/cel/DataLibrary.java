package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.DOUBLE;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.LimitExceeded;
import dev.fleetgate.policies.language.jmespath.JmesPath;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoMath;
import java.util.Map;

/** Kyverno's functions that parse, hash, round and generate values. */
final class DataLibrary {
  private static final String SERVICE_ACCOUNT = "system:serviceaccount:";
  private static final Value RANDOM_NAME = new StringValue("[0-9a-z]{8}");

  private DataLibrary() {}

  @SuppressWarnings("deprecation") // Policies use MD5 and SHA-1 for names, and not for security.
  static void define(Definitions library) {
    hash(library, "md5", Hashing.md5());
    hash(library, "sha1", Hashing.sha1());
    hash(library, "sha256", Hashing.sha256());
    parser(library, "json.unmarshal", "parse_json");
    parser(library, "yaml.parse", "parse_yaml");
    parser(library, "x509.decode", "x509_decode");
    JmesPath random = JmesPath.compile("random(@)");
    library.function("random").returns(STRING).runs(call -> run(random, RANDOM_NAME, call));
    library.function("random", STRING).returns(STRING).runs(call -> run(random, call.get(0), call));
    library.function("math.round", DOUBLE, INT).returns(DOUBLE).runs(DataLibrary::round);
    library
        .function("parseServiceAccount", STRING)
        .returns(library.struct("user.ServiceAccount", Map.of("Name", STRING, "Namespace", STRING)))
        .runs(call -> serviceAccount(call.textToParse(0)));
    CelType list = ListType.create(DYN);
    library
        .function("listObjToMap", list, list, STRING, STRING)
        .returns(MapType.create(DYN, DYN))
        .runs(DataLibrary::zip);
  }

  private static void hash(Definitions library, String name, HashFunction function) {
    library
        .function(name, STRING)
        .returns(STRING)
        .runsText(call -> function.hashString(call.textToParse(0), UTF_8).toString());
  }

  /** Kyverno has the same parsers in both of its languages. */
  private static void parser(Definitions library, String name, String inJmesPath) {
    JmesPath parser = JmesPath.compile(inJmesPath + "(@)");
    library
        .function(name, STRING)
        .returns(DYN)
        .runs(call -> withDoubles(run(parser, call.get(0), call), call.meter(), 0));
  }

  private static Value run(JmesPath function, Value argument, CallArguments call) {
    try {
      return function.search(argument, KyvernoInputs.of(call).jmesPathContext());
    } catch (JmesPathException failure) {
      String reason = String.valueOf(failure.getMessage());
      if (failure.reason() == JmesPathException.Reason.LIMIT) {
        throw new LimitExceeded(reason);
      }
      throw new EvaluationException(reason);
    }
  }

  /** Go reads every number of a document as a double. */
  private static Value withDoubles(Value value, CelMeter meter, int depth) {
    meter.visit(depth);
    meter.allocateText(value.text().length());
    if (value instanceof MapValue map) {
      MapValue.Builder members = MapValue.builder();
      map.forEach((key, member) -> members.put(key, withDoubles(member, meter, depth + 1)));
      return members.build();
    } else if (value instanceof ListValue list) {
      return ListValue.from(list.items(), item -> withDoubles(item, meter, depth + 1));
    }
    return value instanceof IntValue number ? new DoubleValue((double) number.value()) : value;
  }

  private static Value round(CallArguments call) {
    double shift = StrictMath.pow(10, (double) call.integer(1));
    return new DoubleValue(GoMath.round(call.get(0, DoubleValue.class).value() * shift) / shift);
  }

  /** Both fields are empty for any other user. */
  private static Value serviceAccount(String user) {
    int colon = user.startsWith(SERVICE_ACCOUNT) ? user.indexOf(':', SERVICE_ACCOUNT.length()) : -1;
    return MapValue.builder()
        .put("Name", colon < 0 ? "" : user.substring(colon + 1))
        .put("Namespace", colon < 0 ? "" : user.substring(SERVICE_ACCOUNT.length(), colon))
        .build();
  }

  private static Value zip(CallArguments call) {
    ListValue keys = call.list(0);
    ListValue values = call.list(1);
    if (keys.size() != values.size()) {
      throw new EvaluationException(
          "listObjToMap must take lists of equal length. list1: %d, list2: %d"
              .formatted(keys.size(), values.size()));
    }
    MapValue.Builder members = MapValue.builder();
    for (int i = 0; i < keys.size(); i++) {
      if (!(keys.get(i).at(call.text(2)) instanceof StringValue key)) {
        throw new EvaluationException(
            "the passed key name cannot be handled as a string in the key object list");
      } else if (!(values.get(i) instanceof MapValue)) {
        throw new EvaluationException(
            "object cannot be handled as a map string to any in the value object list");
      } else {
        call.meter().work(1);
        call.meter().allocateText(key.value().length());
        members.put(key.value(), values.get(i).at(call.text(3)));
      }
    }
    return members.build();
  }
}

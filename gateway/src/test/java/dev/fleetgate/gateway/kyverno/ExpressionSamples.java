package dev.fleetgate.gateway.kyverno;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Generates JMESPath expressions and the objects that they read. It avoids what makes Kyverno
 * panic, and what depends on the order of a Go map. In an expression, {@code #} is the spec.
 */
final class ExpressionSamples {
  /** Each pair of fields, such as s and s2, holds one kind of value. */
  static final List<String> CALLS =
      choices(
          """
          add(#q, #q2);subtract(#q, #q2);multiply(#q, #n);multiply(#n, #q);divide(#q, #q2);\
          divide(#q, #n);modulo(#q, #q2);sum([#q, #q2, #q]);add(#d, #d2);subtract(#d, #d2);\
          multiply(#d, #n);divide(#d, #d2);divide(#d, #n);modulo(#d, #d2);add(#n, #q);\
          divide(#n, #n2);modulo(#n, #n2);round(#n, #n2);avg([#n, #n2]);ceil(#n);floor(#n);\
          compare(#s, #s2);equal_fold(#s, #s2);to_upper(#s);to_lower(#s);trim(#s, #s2);\
          replace(#s, #s2, 'X', #n);replace_all(#s, #s2, #q);trim_prefix(#s, #s2);split(#s, #s2);\
          truncate(#s, #n);path_canonicalize(#s);to_boolean(#s);to_number(#s);to_number(#q);\
          reverse(#s);contains(#s, #s2);ends_with(#s, #s2);sort([#s, #s2, #q]);max([#s, #s2]);\
          md5(#s);sha1(#s);sha256(#s);base64_encode(#s);base64_decode(#s);parse_json(#y);\
          parse_yaml(#y);regex_match(#r, #s);regex_match('[.]5|00', #n);pattern_match(#r, #s);\
          regex_replace_all(#r, #s, #w);regex_replace_all_literal(#r, #s, #w);\
          semver_compare(#v, #range);image_normalize(#image);time_utc(#t);time_add(#t, #d);\
          time_truncate(#t, #d);time_diff(#t, #t2);time_since('', #t, #t2);time_to_cron(#t);\
          time_before(#t, #t2);time_after(#t, #t2);time_parse(#layout, #dated);\
          time_between(#t, #t2, '2024-01-01T00:00:00Z');lookup(#a, #n);lookup(#b, 'a');\
          items(#a, 'k', 'v');object_from_lists([#s, #n], [#a]);sort(keys(#a));\
          label_match(object_from_lists(['a'], [#s]), object_from_lists(['a', 'b'], [#s2]));\
          sort_by(#a[*], &a);max_by(#a, &a);min_by(#b, &@);join(#s, #a);x509_decode(#pem)""");

  /** What scanning again, escaping and nesting make of the field {@code note}. */
  static final List<String> TEMPLATES =
      choices(
          """
          a {{#note}} b;{{#note}}{{#q}};{{#q}}{{#note}};a {{- #note }};{{- #note }} {{#q}};\
          {{#q}} {{- #note }};\\{{#q}} {{ #note }};{{ #"{{ #name }}" }}!;a {{ [#note] }}""");

  private final Random random;
  private final List<String> pems;

  ExpressionSamples(Random random, List<String> pems) {
    this.random = random;
    this.pems = pems;
  }

  private static List<String> choices(String list) {
    return Splitter.on(';').splitToList(list);
  }

  private String pick(String list) {
    List<String> choices = choices(list);
    return choices.get(random.nextInt(choices.size()));
  }

  /** Its fields start with the prefix. A hash holds no other, as a variable could not. */
  String expression(String prefix, int depth, boolean hashes) {
    if (depth == 0) {
      return random.nextInt(6) > 0
          ? prefix + pick("a;a;b;b;c;a.a;a.b;b.a;a[0]")
          : pick("`1`;`0`;'x';'';`[]`;`null`;`true`;`[1, [2]]`");
    }
    Supplier<String> part = () -> expression(prefix, random.nextInt(depth), hashes);
    Supplier<String> inner = () -> random.nextInt(4) == 0 ? "@" : expression("", depth - 1, false);
    return switch (random.nextInt(hashes ? 12 : 11)) {
      case 0, 1 -> part.get() + pick(" || ; && ; == ; != ; < ; >= ") + part.get();
      case 2 -> pick("!(;(") + part.get() + ")";
      case 3 -> part.get() + " | " + inner.get();
      case 4, 5 ->
          part.get() + pick("[*];[];[1:];[::-1];[-1];[:1];[][]") + pick(";;.a;.b[0];.[a];.type(@)");
      case 6 -> part.get() + "[?" + inner.get() + "]" + pick(";.a;[0];[]");
      case 7 -> "[" + part.get() + ", " + part.get() + "]";
      case 8 ->
          pick("length;type;to_string;to_array;to_number;not_null;abs;sort;min;sum;reverse")
              + "("
              + part.get()
              + ")";
      case 9 -> "map(&" + inner.get() + ", " + part.get() + ")";
      case 10 -> "length((" + part.get() + ").*" + pick(";.a;.type(@);[0]") + ")";
      default -> prefix + "a.{a: " + inner.get() + ", b: " + inner.get() + "}";
    };
  }

  MapValue object(int number) {
    MapValue.Builder spec = MapValue.builder().put("a", tree(3)).put("b", tree(2));
    for (String second : List.of("", "2")) {
      spec.put(
              "q" + second,
              pick("0;1;3;10;250;1024;1.5;0.25;-2;1000") + pick(";m;k;M;Ki;Mi;Gi;e3;;Mi"))
          .put("d" + second, pick("1h;90s;1h30m;-2h;1.5s;250ms;7us;0s;2h30m;3ns;1d;10m"))
          .put("n" + second, Json.parse(pick("0;1;2;3;-1;7;0.5;2.5;-1.25;100;1000000;0.125")))
          .put("s" + second, pick(";a;A;ab;aab;a/b;/a/../b/;../a;é;É;ß;True;1e3;YQ==;b a;.;a😀"))
          .put(
              "t" + second,
              pick("2021-01-02;2024-02-29;1969-12-31;0001-01-01;2023-02-30")
                  + pick("T03:04:05;T23:59:59.5;T00:00:00")
                  + pick("Z;Z;+05:30;-07:00;+00:00"));
    }
    String[] dated =
        pick("2006-01-02=2021-03-04;Mon Jan _2 15:04:05 MST 2006=Sat Jan  2 15:04:05 PST 2021;1=1700000000;02/01/06 3PM -0700=04/03/21 7PM +0130;Jan 2=Feb 30;15:04=7:05")
            .split("=", 2);
    spec.put("r", pick("a;a*;^a(.);(?P<n>b)|x;;(;?;[^a]+;\\b;*b"))
        .put("w", pick("$1;${1}x;$1x;$n;$$;<$0>;"))
        .put("y", pick("[1, 2.5];{\"a\": null};a: [on, 0x10, '1'];1e3;;[1;\"<\";1: ~;- &a x\n- *a"))
        .put("v", pick("1.2.3;1.0.0;2.0.0-rc.1;1.10.0;v1.2.3;0.9.0"))
        .put(
            "range",
            pick(";>;>=;<;<=;!;!=;=;> ;~")
                + pick("1.2.3;1.x;1.2.x;1.x.x;2.0.0;1.2")
                + pick(";; <2.0.0; || >=1.10.0; ||"))
        .put(
            "image",
            pick(";r.io/;r.io:50/;localhost/;Host/;a_b.io/;team/")
                + pick("app;a__b;a-b.c;App")
                + pick(";:1.2;:-x;@sha256:" + "a".repeat(64) + ";:v@sha256:" + "b".repeat(64)))
        .put("layout", dated[0])
        .put("dated", dated[1])
        .put("pem", number < pems.size() ? pems.get(number) : "none")
        .put("name", pick("q;n;a;none"))
        .put(
            "note",
            pick(";x;x\\;{{#q}};a {{#n}} b;\\{{#q}};{{- #q }};{{ none }};{{;{{}}")
                .replace("#", "request.object.spec."));
    return MapValue.builder()
        .put("apiVersion", "example.com/v1")
        .put("kind", "Sample")
        .put("metadata", MapValue.builder().put("name", "s" + number).build())
        .put("spec", spec.build())
        .build();
  }

  private Value tree(int depth) {
    int kind = depth == 0 ? 4 + random.nextInt(4) : random.nextInt(6);
    return switch (kind) {
      case 0, 1 ->
          ListValue.copyOf(random.ints(random.nextInt(4)).mapToObj(i -> tree(depth - 1)).toList());
      case 2, 3 ->
          MapValue.builder()
              .put(pick("a;a;b"), tree(depth - 1))
              .put(pick("a;b;c"), tree(depth - 1))
              .build();
      case 4 -> new StringValue(pick(";x;y;2"));
      case 5 -> IntValue.of(random.nextInt(3));
      case 6 -> new DoubleValue(random.nextInt(4) / 2.0);
      default -> Json.parse(pick("null;true;false"));
    };
  }
}

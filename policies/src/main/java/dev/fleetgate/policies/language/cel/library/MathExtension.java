package dev.fleetgate.policies.language.cel.library;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.DOUBLE;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.UINT;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.fleetgate.policies.language.cel.runtime.CelArithmetic;
import dev.fleetgate.policies.language.cel.runtime.CelMeter;
import dev.fleetgate.policies.language.cel.runtime.CelOrdering;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.language.cel.runtime.UintValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoMath;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/** cel-go's math extension, version 2. */
final class MathExtension {
  private MathExtension() {}

  static void define(Definitions library) {
    extreme(library, "math.@min", 1);
    extreme(library, "math.@max", -1);
    ofDouble(library, "ceil", Math::ceil);
    ofDouble(library, "floor", Math::floor);
    ofDouble(library, "round", GoMath::round);
    ofDouble(library, "trunc", number -> number < 0 ? Math.ceil(number) : Math.floor(number));
    ofDouble(library, "abs", Math::abs);
    ofDouble(library, "sign", number -> number == 0 ? 0 : Math.signum(number));
    ofDouble(library, "sqrt", Math::sqrt);
    test(library, "isInf", Double::isInfinite);
    test(library, "isNaN", Double::isNaN);
    test(library, "isFinite", Double::isFinite);
    defineForIntegers(library);
    for (CelType type : List.of(INT, UINT)) {
      bitwise(library, "bitAnd", type, (left, right) -> left & right);
      bitwise(library, "bitOr", type, (left, right) -> left | right);
      bitwise(library, "bitXor", type, (left, right) -> left ^ right);
      library.function("math.bitNot", type).returns(type).runs(call -> of(type, ~bits(call, 0)));
      shift(library, "bitShiftLeft", type, (bits, by) -> bits << by);
      shift(library, "bitShiftRight", type, (bits, by) -> bits >>> by);
    }
  }

  private static void defineForIntegers(Definitions library) {
    library
        .function("math.abs", INT)
        .returns(INT)
        .runs(
            call ->
                call.integer(0) == Long.MIN_VALUE
                    ? CelArithmetic.OVERFLOW
                    : new IntValue(Math.abs(call.integer(0))));
    library.function("math.abs", UINT).returns(UINT).runs(call -> call.get(0));
    library.function("math.sign", INT).returns(INT).runsInt(call -> Long.signum(call.integer(0)));
    library
        .function("math.sign", UINT)
        .returns(UINT)
        .runs(call -> new UintValue(bits(call, 0) == 0 ? 0 : 1));
    library
        .function("math.sqrt", INT)
        .returns(DOUBLE)
        .runs(call -> new DoubleValue(Math.sqrt((double) call.integer(0))));
    library
        .function("math.sqrt", UINT)
        .returns(DOUBLE)
        .runs(call -> new DoubleValue(Math.sqrt(call.get(0, UintValue.class).toDouble())));
  }

  /** What the macros {@code math.least} and {@code math.greatest} expand to. */
  private static void extreme(Definitions library, String name, int replacedIf) {
    List<CelType> numbers = List.of(INT, UINT, DOUBLE);
    for (CelType first : numbers) {
      library.function(name, first).returns(first).runs(call -> call.get(0));
      library
          .function(name, ListType.create(first))
          .returns(first)
          .runs(call -> extreme(name, call.list(0).items(), replacedIf, call.meter()));
      for (CelType second : numbers) {
        library
            .function(name, first, second)
            .returns(first.equals(second) ? first : DYN)
            .runs(call -> extreme(name, List.of(call.arguments()), replacedIf, call.meter()));
      }
    }
  }

  private static Value extreme(String name, List<Value> numbers, int replacedIf, CelMeter meter) {
    if (numbers.isEmpty()) {
      return new ErrorValue(name + "(list) argument must not be empty");
    }
    meter.work(numbers.size());
    Value best = numbers.get(0);
    for (Value number : numbers.subList(1, numbers.size())) {
      int order = CelOrdering.compare(best, number, meter);
      if (order == CelOrdering.UNORDERED) {
        return new ErrorValue("no such overload: " + name);
      }
      best = order == replacedIf ? number : best;
    }
    return best;
  }

  private static void ofDouble(Definitions library, String name, DoubleUnaryOperator function) {
    library
        .function("math." + name, DOUBLE)
        .returns(DOUBLE)
        .runs(
            call ->
                new DoubleValue(function.applyAsDouble(call.get(0, DoubleValue.class).value())));
  }

  private static void test(Definitions library, String name, DoublePredicate test) {
    library
        .function("math." + name, DOUBLE)
        .returns(BOOL)
        .runsBool(call -> test.test(call.get(0, DoubleValue.class).value()));
  }

  private static void bitwise(
      Definitions library, String name, CelType type, LongBinaryOperator operator) {
    library
        .function("math." + name, type, type)
        .returns(type)
        .runs(call -> of(type, operator.applyAsLong(bits(call, 0), bits(call, 1))));
  }

  private static void shift(
      Definitions library, String name, CelType type, LongBinaryOperator operator) {
    library
        .function("math." + name, type, INT)
        .returns(type)
        .runs(
            call -> {
              long by = call.integer(1);
              if (by < 0) {
                return new ErrorValue("math." + name + "() negative offset: " + by);
              }
              return of(type, by >= Long.SIZE ? 0 : operator.applyAsLong(bits(call, 0), by));
            });
  }

  private static long bits(CallArguments call, int position) {
    return call.get(position) instanceof UintValue number ? number.bits() : call.integer(position);
  }

  private static Value of(CelType type, long bits) {
    return type.equals(UINT) ? new UintValue(bits) : new IntValue(bits);
  }
}

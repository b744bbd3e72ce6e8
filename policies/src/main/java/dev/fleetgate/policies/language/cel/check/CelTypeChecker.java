package dev.fleetgate.policies.language.cel.check;

import dev.cel.checker.CelChecker;
import dev.cel.checker.CelCheckerLegacyImpl;
import dev.cel.checker.CelStandardDeclarations;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.CelValidationResult;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypes;
import dev.cel.extensions.CelComprehensionsCompilerLibrary;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelListsCompilerLibrary;
import dev.cel.extensions.CelMathCompilerLibrary;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserBuilder;
import dev.cel.parser.CelParserFactory;
import dev.cel.parser.CelStandardMacro;
import dev.fleetgate.policies.language.cel.library.CelLibrary;
import java.util.List;

/** Turns source text into a checked tree, or throws {@link InvalidExpression}. */
public final class CelTypeChecker {
  private static final CelOptions OPTIONS =
      CelOptions.current()
          .enableOptionalSyntax(true)
          .enableQuotedIdentifierSyntax(false)
          .enableHeterogeneousNumericComparisons(true)
          .enablePrattParser(true)
          .maxParseExpressionNodeCount(100_000)
          .build();

  private static final CelParser PARSER = parser().build();
  private static final CelParser WITH_EXTENSIONS =
      parser().addLibraries(CelExtensions.bindings(), CelMathCompilerLibrary.math()).build();

  private CelTypeChecker() {}

  private static CelParserBuilder parser() {
    return CelParserFactory.standardCelParserBuilder()
        .setOptions(OPTIONS)
        .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
        .addLibraries(
            CelExtensions.optional(),
            CelListsCompilerLibrary.lists(),
            CelComprehensionsCompilerLibrary.comprehensions());
  }

  /** With its macros expanded, and without types. */
  public static CelAbstractSyntaxTree parse(String source) {
    CelAbstractSyntaxTree parsed = treeOf(PARSER.parse(source));
    // This refuses a tree that is too deep to walk.
    ReferencedNames.in(parsed.getExpr());
    return parsed;
  }

  public static CelAbstractSyntaxTree check(String source, Declarations declared) {
    if (source.isBlank()) {
      throw new InvalidExpression("expression is not specified");
    }
    CelParser parser =
        declared.libraries().contains(CelLibrary.EXTENSIONS) ? WITH_EXTENSIONS : PARSER;
    CelAbstractSyntaxTree parsed = treeOf(parser.parse(source));
    ReferencedNames names = ReferencedNames.in(parsed.getExpr());
    // dev.cel indexes all declarations anew for each check, so it gets just those that are named.
    CelChecker checker =
        CelCheckerLegacyImpl.newBuilder()
            .setOptions(OPTIONS)
            .setStandardDeclarations(CelStandardDeclarations.EMPTY)
            .addLibraries(CelComprehensionsCompilerLibrary.comprehensions())
            .addFunctionDeclarations(declared.functions(names.functions()))
            .addVarDeclarations(declared.names())
            .setTypeProvider(declared.structs(names.fields()))
            .build();
    CelAbstractSyntaxTree checked = treeOf(checker.check(parsed));
    LiteralChecker.validate(checked);
    return checked;
  }

  /** The type must be one of these exactly: {@code dyn} does not pass for {@code bool}. */
  public static void requireResult(CelAbstractSyntaxTree checked, List<String> types) {
    String actual = describe(checked.getResultType());
    if (!types.contains(actual)) {
      String expected =
          types.size() == 1 ? types.get(0) : "one of [" + String.join(" ", types) + "]";
      throw new InvalidExpression("must evaluate to " + expected + " but got " + actual);
    }
  }

  static String describe(CelType type) {
    return type.kind() == CelKind.NULL_TYPE ? "null_type" : CelTypes.format(type);
  }

  private static CelAbstractSyntaxTree treeOf(CelValidationResult result) {
    try {
      return result.getAst();
    } catch (CelValidationException invalid) {
      throw new InvalidExpression(
          invalid.getErrors().stream()
              .map(
                  issue ->
                      CelIssue.at(
                          issue.getSourceLocation(),
                          issue.getMessage().replaceFirst(" \\(candidates: .*", "")))
              .toList());
    }
  }
}

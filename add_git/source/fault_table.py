"""What `faults.py` must know of each language: one row of node types and patterns for each grammar.

A pattern is matched at the start of a node's text, unless its field says otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from add_git.source import script, syntax

if TYPE_CHECKING:
    from tree_sitter import Node

Patterns = Mapping[str, str]
"""By node type: those nodes of the type whose text matches."""
Templates = Mapping[str, str]
"""By a pattern for the whole of a name or a type. The first that matches counts."""

ALL = ""
NONE = "(?!)"


class Emptying(NamedTuple):
    body: str
    """It takes the place of the function's body."""
    shown: str
    """What the function does then."""


class Row(NamedTuple):
    # The shape of the code.
    blocks: Collection[str]
    """Each of their children is a statement."""
    clauses: Collection[str]
    """They count as statements wherever they stand."""
    functions: Collection[str]
    closures: Collection[str]
    """Functions that are never emptied."""
    classes: Mapping[str, str]
    """With the field that holds the name."""
    named: Mapping[str, str]
    """What gives a value a name or a key, with the field that holds it."""
    conditionals: Collection[str]
    calls: Collection[str]
    operations: Collection[str]
    numbers: Collection[str]
    strings: Collection[str]

    # What gets no fault.
    not_code: Patterns
    """A change within these is no change."""
    spared: Patterns
    idle: str
    """A statement that no test is expected to notice, such as logging."""
    platform: str
    """It is searched for in a condition. Neither the condition nor the code under it gets a fault."""
    spared_arguments: str
    """The whole name of a function whose arguments are messages, capacities or types."""

    # The faults.
    emptying: Callable[[Node, Node], Emptying | None]
    """Given a function and its body."""
    negation: str
    dropped: str
    """What stands in the place of the statement `{}`."""
    raises: str
    operators: Mapping[str, str]
    opposites: Mapping[str, str]
    """Functions with the same parameters and the same type of result."""
    wrong_by_type: Templates
    """A wrong value in the place of `{}`, by the declared type of the function that returns it."""
    wrong_by_call: Templates
    """The same, by the name of the function that `{}` calls."""
    wrong_by_literal: Templates = MappingProxyType({})
    """The same, by the node type of the literal that the variable `{}` is set to."""
    is_compiled: bool = False
    """The compiler refuses a value of another type, and a function that can end without a result."""
    spared_files: str = NONE
    """It is searched for in the path."""


def template_for(templates: Templates, name: str) -> str | None:
    return next((template for pattern, template in templates.items() if re.fullmatch(pattern, name, re.DOTALL)), None)


def result_types(function: Node) -> list[str]:
    """As they are declared. Only Go can have several."""
    declared = function.child_by_field_name("return_type") or function.child_by_field_name("result")
    if declared is None:
        return []
    if declared.type == "parameter_list":
        return [syntax.field(result, "type") for result in syntax.parts(declared)]
    return [syntax.text(declared).lstrip(": ")]


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return dict(pairs) | {second: first for first, second in pairs}


# Emptying a function.


def _empty_python(function: Node, body: Node) -> Emptying:
    """A generator stays one."""
    own_nodes = syntax.walk(body, not_into=("function_definition", "class_definition", "lambda"))
    if any(node.type == "yield" for node in own_nodes):
        return Emptying("return; yield", "return")
    return Emptying("return None", "return None")


def _empty_javascript(function: Node, body: Node) -> Emptying:
    """A constructor must still call `super`."""
    kept = [text for text in map(syntax.text, syntax.parts(body)) if text.startswith("super(")]
    return Emptying("{" + "".join(kept) + "}", "return")


def _empty_typescript(function: Node, body: Node) -> Emptying:
    """`never` satisfies any return type, so a runner that checks types still loads the file."""
    may_not_return_a_value = syntax.field(function, "name") == "constructor" or syntax.has_child(function, "set")
    if may_not_return_a_value:
        return _empty_javascript(function, body)
    return Emptying("{ return undefined as never; }", "return")


def _returning_early(body: Node, value: str) -> Emptying:
    """The rest of the body stays, so that no import, variable or function becomes unused."""
    statement = f"return {value}".rstrip()
    return Emptying(f"{{ if true {{ {statement}; }};{syntax.text(body)[1:]}", statement)


_GO_NUMBER = r"u?int\d*|float\d+|byte|rune"
_GO_ZEROS = {
    _GO_NUMBER: "0",
    "string": '""',
    "bool": "false",
    r"error|any|(?:\*|\[\]|map\[|func\b|chan\b|<-|interface\b).*": "nil",
    ".*": "*new({})",
}


def _empty_go(function: Node, body: Node) -> Emptying:
    results = syntax.parts(function.child_by_field_name("result"))
    has_named_results = any(each.type == "parameter_declaration" and syntax.field(each, "name") for each in results)
    if has_named_results:
        return _returning_early(body, "")
    zeros = [(template_for(_GO_ZEROS, name) or "").format(name) for name in result_types(function)]
    return _returning_early(body, ", ".join(zeros))


_RUST_INTEGER = r"[iu](?:\d+|size)"
_RUST_DEFAULT = "Default::default()"
_RUST_ZEROS = {
    r"\(\)": "()",
    _RUST_INTEGER: "0",
    "f32|f64": "0.0",
    "bool": "false",
    r"&(?:'\w+ )?str": '""',
    r"&(?:'\w+ )?\[[^;]*\]": "&[]",
    "Option<.*": "None",
    "String": "String::new()",
    "Vec<.*": "Vec::new()",
    "(?:std::|core::)?fmt::Result": "Ok(())",
    r"(?:\w+::)*Ordering": "core::cmp::Ordering::Equal",
    # These have no default.
    r"!|[&*].*|.*\b(?:impl|dyn)\b.*": "",
    ".*": _RUST_DEFAULT,
}


def _empty_rust(function: Node, body: Node) -> Emptying | None:
    declared = function.child_by_field_name("return_type")
    if declared is None:
        return _returning_early(body, "")
    value = _rust_zero(declared)
    # `default` often calls `new`. The two would then call each other until the stack overflows.
    may_recurse = value == _RUST_DEFAULT and syntax.field(function, "name") in ("new", "default")
    if not value or may_recurse:
        return None
    return _returning_early(body, value)


def _rust_zero(declared: Node) -> str | None:
    arguments = syntax.parts(declared.child_by_field_name("type_arguments"))
    types = [each for each in arguments if each.type != "lifetime"]
    if types and syntax.field(declared, "type").endswith("Result"):
        value = template_for(_RUST_ZEROS, syntax.text(types[0]))
        return value and f"Ok({value})"
    return template_for(_RUST_ZEROS, syntax.text(declared))


# What the rows share.

# A comparison becomes its opposite. One that only moves its boundary often changes nothing.
_OPERATORS = {
    **_both_ways(("==", "!="), ("<", ">="), (">", "<="), ("+", "-"), ("+=", "-=")),
    "*": "+",
    "/": "*",
    "*=": "+=",
    "/=": "*=",
    "&": "|",
}
_C_OPERATORS = _OPERATORS | _both_ways(("&&", "||"))
_LOGGING = (
    r"(?i:(?:[\w$]+(?:\(\))?\.)*(?:\w*_)?(?:[gks]?log|\w*logger|logging|logrus|console)(?:\(\w*\))?\s*\."
    r"\s*(?:debug|info|warn|error|exception|critical|fatal|trace|log|print|with|group|time)\w*\()"
)
_MESSAGE_NAME = r"(?i:(?:\w*_)?(?:msg|message))\s*[:=]"
_MESSAGE_OR_CAPACITY = (
    r"(?:msg|message|help|description|reason|doc|timeout|capacity|(?:buf|buffer|chunk)_?[sS]ize)\s*[:=]"
)
_EXCEPTION = r"\w*(?:Error|Exception|Warning)"
_PLUS_ONE = "{} + 1"
_PLUS_TEXT = '{} + "X"'

_PYTHON = Row(
    blocks={"module", "block"},
    clauses={"elif_clause"},
    functions={"function_definition"},
    closures={"lambda"},
    classes={"class_definition": "name"},
    named={"assignment": "left", "pair": "key"},
    conditionals={"if_statement", "elif_clause", "while_statement", "conditional_expression", "if_clause"},
    calls={"call"},
    operations={"binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment", "not_operator"},
    numbers={"integer", "float"},
    strings={"string"},
    not_code={
        "type": ALL,
        "expression_statement": r"""[rRuU]?(?:"{3}.*"{3}|'{3}.*'{3}|"[^"]*"|'[^']*')\Z""",
    },
    spared={
        **dict.fromkeys(["assert_statement", "decorator", "type_alias_statement", "format_specifier"], ALL),
        "assignment": rf"(?:__\w+__|version|VERSION)\s*[:=]|{_MESSAGE_NAME}|\w+: (?:\w+\.)?TypeAlias\b",
        "keyword_argument": _MESSAGE_OR_CAPACITY,
        "subscript": r"(?:\w+\.)?(?:Literal|Annotated|Optional|Union|Callable|Generic)\[",
        "except_clause": r"except \(?(?:ImportError|ModuleNotFoundError)",
        "decorated_definition": r"(?:@[^\n]*\n\s*)*?@(?:\w+\.)?(?:abstract\w+|overload)\b",
        "function_definition": r"def __repr__\(",
    },
    idle=(
        rf"(?:pass|\.\.\.)\Z|raise NotImplementedError|{_LOGGING}|warnings\.|_?warn\w*\(|super\(\)\.__init__\(\)"
        r"|(?:await )?(?:\w+\.)?sleep\(|print\(.*file=sys\.stderr"
    ),
    platform=r"\b(?:TYPE_CHECKING|__name__ ==|sys\.(?:platform|version|implementation)|os\.name\b|platform\.\w+\()",
    spared_arguments=rf"{_EXCEPTION}|TypeVar|ParamSpec|NewType|namedtuple|cast|getLogger|import_module|warn",
    emptying=_empty_python,
    negation="not {}",
    dropped="pass",
    raises=r"raise\b",
    operators=_OPERATORS | _both_ways(("and", "or"), ("is", "is not"), ("in", "not in")) | {"//": "*"},
    opposites=_both_ways(("min", "max"), ("any", "all"), ("upper", "lower"), ("floor", "ceil")),
    wrong_by_type={"int|float": _PLUS_ONE, "str": _PLUS_TEXT, "bool": "not {}", r"[lL]ist(?:\[[^|]*\])?": "{}[1:]"},
    wrong_by_call={
        "len|int|float|sum|round|abs|ord": _PLUS_ONE,
        "str|repr|format|title|capitalize": _PLUS_TEXT,
        "bool|isinstance|issubclass|hasattr|callable|startswith|endswith": "not {}",
        "sorted": "{}[::-1]",
        "list|tuple|split|splitlines": "{}[1:]",
    },
    wrong_by_literal={"integer|float": _PLUS_ONE, "string": _PLUS_TEXT, "list|list_comprehension": "{}[1:]"},
    spared_files=r"\.pyi$",
)

_JAVASCRIPT = Row(
    blocks={"program", "statement_block", "class_body", "switch_body"},
    clauses={"if_statement", "expression_statement", "lexical_declaration", "return_statement", "throw_statement"},
    functions=script.FUNCTIONS,
    closures=(),
    classes=dict.fromkeys(script.CLASSES, "name"),
    named=script.NAME_FIELD,
    conditionals={"if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression"},
    calls={"call_expression", "new_expression"},
    operations={"binary_expression", "augmented_assignment_expression", "unary_expression"},
    numbers={"number"},
    strings={"string", "template_string"},
    not_code={
        **dict.fromkeys(["type_annotation", "type_arguments", "type_parameters", "ambient_declaration"], ALL),
        **dict.fromkeys(["type_alias_declaration", "interface_declaration", "function_signature"], ALL),
        "expression_statement": r"""["'][\w ]*["'];?\Z""",
    },
    spared={
        **dict.fromkeys(["import_statement", "decorator", "enum_declaration", "literal_type", "object_pattern"], ALL),
        "export_statement": r"export\s*(?:type\s*)?[*{]",
        "expression_statement": r"(?:assert|invariant|require)\b|Object\.defineProperty\(exports",
        "variable_declarator": rf"{_MESSAGE_NAME}|(?:version|VERSION)\b",
        "assignment_expression": rf"[\w.]+\.(?:{_MESSAGE_NAME}|displayName\b)",
        "pair": _MESSAGE_OR_CAPACITY,
        "unary_expression": r"void\b",
        "jsx_attribute": r"(?:className|style|key)=",
    },
    idle=(
        rf"{_LOGGING}|(?:debug|warn)\(|super\(|process\.emitWarning\(|Error\.captureStackTrace"
        r"|throw new Error\(.(?i:not implemented)"
    ),
    platform=(
        r"\b(?:process\.(?:platform|version|env\.NODE_ENV)|require\.main|import\.meta\.main|__DEV__"
        r"|(?:Array\.isArray|Object\.(?:assign|create|keys))\Z"
        r"|typeof (?:window|self|global|globalThis|document|process|module|exports|define|Symbol)\b)"
    ),
    spared_arguments=rf"{_EXCEPTION}|require|import|Symbol|debug",
    emptying=_empty_javascript,
    negation="!{}",
    dropped=";",
    raises=r"throw\b",
    operators=_C_OPERATORS | _both_ways(("===", "!==")),
    opposites=_both_ways(("min", "max"), ("some", "every"), ("toUpperCase", "toLowerCase"), ("floor", "ceil")),
    wrong_by_type={"number": _PLUS_ONE, "string": _PLUS_TEXT, "boolean": "!{}", r"\w+\[\]": "{}.slice(1)"},
    wrong_by_call={
        "Number|parseInt|parseFloat|round|abs|trunc|indexOf": _PLUS_ONE,
        "String|toString|toFixed|join|trim|padStart|padEnd|substring|stringify": _PLUS_TEXT,
        "Boolean|isArray|includes|has|test|startsWith|endsWith": "!{}",
        "sort|toSorted": "{}.reverse()",
        "split": "{}.slice(1)",
    },
    wrong_by_literal={"number": _PLUS_ONE, "string|template_string": _PLUS_TEXT, "array": "{}.slice(1)"},
    spared_files=r"\.d\.[cm]?ts$",
)

_OTHER_SYSTEMS = "windows|darwin|plan9|js|wasm|wasip1|solaris|aix|[a-z]+bsd"

_GO = Row(
    blocks={"source_file", "block", "statement_list"},
    clauses={"if_statement", "expression_case", "const_spec", "var_spec"},
    functions={"function_declaration", "method_declaration"},
    closures={"func_literal"},
    classes={},
    named={"keyed_element": "key", "assignment_statement": "left"},
    conditionals={"if_statement", "for_clause"},
    calls={"call_expression"},
    operations={"binary_expression", "assignment_statement", "unary_expression"},
    numbers={"int_literal", "float_literal"},
    strings={"interpreted_string_literal", "raw_string_literal"},
    not_code={},
    spared={
        **dict.fromkeys(["import_declaration", "type_declaration", "array_type", "struct_type"], ALL),
        "source_file": rf"(?:\s*//[^\n]*\n)*?\s*//go:build (?:ignore|{_OTHER_SYSTEMS})\b",
        "defer_statement": r"defer [\w.]+\(\)",
        # It only passes an error on.
        "return_statement": r"return\b[^\n]*\berr\)?\Z",
        "const_spec": r"[vV]ersion\b|[^\n]*\biota\b",
        "var_spec": r"[vV]ersion\b|_ ",
        "short_var_declaration": _MESSAGE_NAME,
    },
    idle=rf"{_LOGGING}|time\.Sleep\(|[\w.]+\.Grow\(|fmt\.Fprint\w*\(os\.Stderr|panic\(.(?i:not |un)implemented",
    platform=r"\bruntime\.(?:GOOS|GOARCH|Version)",
    spared_arguments=rf"{_EXCEPTION}|Errorf|Wrapf?|New|make|panic",
    emptying=_empty_go,
    negation="!{}",
    dropped="if false {{ {} }}",
    raises=r"panic\(|return\b[^\n]*\b(?:errors\.New\(|Errorf\(|[eE]rr[A-Z]\w*|\w+Error\{)",
    operators=_C_OPERATORS,
    opposites=_both_ways(("Min", "Max"), ("ToUpper", "ToLower"), ("Floor", "Ceil"), ("HasPrefix", "HasSuffix")),
    wrong_by_type={_GO_NUMBER: _PLUS_ONE, "string": _PLUS_TEXT, "bool": "!{}"},
    wrong_by_call={"len|u?int(?:32|64)?|float64": _PLUS_ONE, "string|Sprintf?|Itoa": _PLUS_TEXT},
    is_compiled=True,
    spared_files=rf"_(?:{_OTHER_SYSTEMS})(?:_\w+)?\.go$",
)

_RUST = Row(
    blocks={"source_file", "block", "declaration_list", "match_block"},
    clauses={"if_expression"},
    functions={"function_item"},
    closures={"closure_expression", "async_block"},
    classes={"impl_item": "type", "trait_item": "name", "mod_item": "name"},
    named={"assignment_expression": "left", "field_expression": "field", "array_expression": "length"},
    conditionals={"if_expression", "while_expression"},
    calls={"call_expression", "macro_invocation"},
    operations={"binary_expression", "compound_assignment_expr", "unary_expression"},
    numbers={"integer_literal", "float_literal"},
    strings={"string_literal", "raw_string_literal"},
    not_code={
        "attribute_item": (
            r"#\[(?:(?:\w+::)*(?:\w*test|test_case|quickcheck|bench)\b"
            r"|cfg\((?:all\((?:[^()]*, *)?)?test\b)"
        ),
        "source_file": r"(?:\s*//[^\n]*\n)*\s*#!\[cfg\(test\)\]",
    },
    spared={
        **dict.fromkeys(["attribute", "macro_definition", "extern_modifier", "array_type", "type_arguments"], ALL),
        **dict.fromkeys(["struct_item", "enum_item", "type_item", "type_parameters"], ALL),
        "attribute_item": r"#\[cfg\(.*\b(?:windows|unix|target_\w+|debug_assertions)\b",
        "impl_item": r"impl[^{]*\bDebug for\b",
        "function_item": r"fn size_hint\(",
        "let_declaration": rf"let {_MESSAGE_NAME}",
        "expression_statement": r"(?:debug_)?assert\w*!",
        # A macro's arguments are only tokens. In these few, a literal is known to be a value.
        "macro_invocation": r"(?!(?:format|write|writeln|print|println|vec|panic|bail)!)",
    },
    idle=(
        r"(?:\w+::)?(?:trace|debug|info|warn|error|eprint|eprintln|dbg|todo|unimplemented|unreachable|debug_assert\w*)!"
        r"|[\w.]+\.(?:reserve|shrink_to)\w*\(|(?:\w+::)*(?:sleep|drop)\("
    ),
    platform=r"\bcfg!",
    spared_arguments=r"Err|panic|bail|expect|context|with_context|map_err|ok_or|ok_or_else|with_capacity",
    emptying=_empty_rust,
    negation="!{}",
    dropped="if false {{ {} }}",
    raises=r"return Err\(|panic!|bail!",
    # In `n as u8 < m`, the `<` would begin type arguments.
    operators=_C_OPERATORS | {">=": "<="},
    opposites=_both_ways(
        ("min", "max"),
        ("any", "all"),
        ("to_uppercase", "to_lowercase"),
        ("floor", "ceil"),
        ("is_some", "is_none"),
        ("is_ok", "is_err"),
    ),
    wrong_by_type={_RUST_INTEGER: "{} ^ 1", "f32|f64": "{} + 1.0", "String": _PLUS_TEXT, "bool": "!{}"},
    wrong_by_call={"len": _PLUS_ONE, "is_empty|contains|starts_with|ends_with": "!{}"},
    is_compiled=True,
)

ROWS = {
    "tree_sitter_python": _PYTHON,
    "tree_sitter_javascript": _JAVASCRIPT,
    "tree_sitter_typescript": _JAVASCRIPT._replace(emptying=_empty_typescript),
    "tree_sitter_go": _GO,
    "tree_sitter_rust": _RUST,
}
"""By the module of the grammar."""

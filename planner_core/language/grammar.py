"""The grammar, and the patterns of its tokens."""

NAME = r"[^\W\d]\w*"
# Where no arithmetic can stand, an id needs no backticks for its dots and hyphens.
ID = r"[^\W\d][\w.\-]*"
QUOTED = r"`(?:[^`\\\n]|\\.)*+`"
# An apostrophe inside a word does not end a text.
_APOSTROPHE = r"(?<=\w)'(?=\w)"
STRING = rf""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.|{_APOSTROPHE})*+'"""
HOLE = rf"""\{{(?:[^{{}}"'`\n]|{STRING}|{QUOTED})*+\}}"""
_IN_TEMPLATE = rf"\\.|\{{\{{|{HOLE}"
TEMPLATE = rf"""f"(?:[^"\\{{\n]|{_IN_TEMPLATE})*+"|f'(?:[^'\\{{\n]|{_IN_TEMPLATE}|{_APOSTROPHE})*+'"""
COMMENT = r"#[^\n]*"

_RULES = r"""
?line: input | step

input: _INPUT key ":" shape
shape: (kind | list_shape | object_shape | choices) [NULLABLE]
kind: NAME
list_shape: "[" shape "]"
object_shape: "{" _list{field_shape} "}"
field_shape: (key | text) ":" shape
choices: choice ("|" choice)*
?choice: text | number | TRUE -> constant | FALSE -> constant | "-" number -> negative

step: id "=" id "(" _list{binding} ")" (guard | loop | after)*
binding: id "=" expression
guard: _IF expression
loop: _FOR key IN expression
after: _AFTER id ("," id)*

?expression: conjunction | expression OR conjunction -> binary
?conjunction: negation | conjunction AND negation -> binary
?negation: comparison | _NOT negation -> negation
?comparison: sum | sum (COMPARE | IN) sum -> binary | sum _NOT IN sum -> not_in
?sum: product | sum (PLUS | MINUS) product -> binary
?product: unary | product TIMES unary -> binary
// As in JavaScript, ! binds tighter than a comparison; the word `not` binds looser.
?unary: atom | "-" unary -> negative | "!" unary -> negation
?atom: number | text | ref
    | (TRUE | FALSE | NULL) -> constant
    | TEMPLATE -> template
    | NAME "(" _list{expression} ")" -> function
    | "[" _list{expression} "]" -> list_of
    | "{" _list{entry} "}" -> object_of
    | "(" expression ")"
entry: (key | text) ":" expression
ref: (NAME | QUOTED) ("." key | "[" (text | number) "]")*
number: NUMBER
text: STRING
key: NAME | QUOTED
id: ID | QUOTED

_list{x}: (x ("," x)* ","?)?

_INPUT.2: /input(?=\s+[^\s=])/
_IF.2: /if\b/
_FOR.2: /for\b/
_AFTER.2: /after\b/
_NOT.2: /not\b/
IN.2: /in\b/
AND.2: /and\b|&&/
OR.2: /or\b|\|\|/
TRUE.2: /true\b/
FALSE.2: /false\b/
NULL.2: /null\b/
COMPARE: /===?|!==?|<=?|>=?/
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/"
NULLABLE: "?"
NUMBER: /[0-9]+(\.[0-9]+)?(?!\w)/

%ignore /\s+/
%ignore COMMENT
"""

GRAMMAR = rf"""{_RULES}
NAME: /{NAME}/
ID: /{ID}/
QUOTED: /{QUOTED}/
STRING: /{STRING}/
TEMPLATE.2: /{TEMPLATE}/
COMMENT: /{COMMENT}/
"""

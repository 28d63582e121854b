// Plandesk's expressions and types. A term is data: the name of a function below, then its arguments.
// Unknown spreads as NULL does in SQL; absence and wrong types are errors.

import { Absent, Exact, Wrong, canonical, kindOf, moment } from "./plandesk-values.mjs";

/** The output of a step that was skipped. */
export const UNKNOWN = Symbol("unknown");

export const evaluate = (scope, [name, ...rest]) => EXPRESSIONS[name](scope, ...rest);

/** Why `value` is not of a type, as the end of a sentence, if it is not. */
export const misfit = (value, [name, ...rest]) => CHECKS[name](value, ...rest);

export function truth(scope, term) {
  const value = evaluate(scope, term);
  if (value === UNKNOWN || typeof value === "boolean") return value;
  throw wrong(term, value, "true or false");
}

const named = (term) => (term[0] === "read" ? `\`${term[1]}\`` : "A value");
export const wrong = (term, value, wanted) => new Wrong(`${named(term)} is ${kindOf(value)}, not ${wanted}.`);

/** A wrong type outranks an absence wherever it stands, so that `first` cannot hide it in one order only. */
function combine(scope, terms, result) {
  let absence;
  const values = terms.map((term) => unlessAbsent(scope, term, (error) => (absence ??= error)));
  if (absence) throw absence;
  return values.includes(UNKNOWN) ? UNKNOWN : result(values);
}

function unlessAbsent(scope, term, otherwise) {
  try {
    return evaluate(scope, term);
  } catch (error) {
    if (error instanceof Absent) return otherwise(error);
    throw error;
  }
}

function present(scope, term) {
  const value = unlessAbsent(scope, term, () => null);
  return value === UNKNOWN ? null : value;
}

/** Left to right, stopping once decided. */
const connect = (decisive) => (scope, one, other) => {
  const left = truth(scope, one), right = left === decisive ? decisive : truth(scope, other);
  return right === decisive ? decisive : left === UNKNOWN ? UNKNOWN : right;
};

function number(term, value) {
  if (value instanceof Exact) return value;
  throw wrong(term, value, "a number");
}

const holdsNull = (value) => value === null || (!!value.values && [...value.values()].some(holdsNull));

function equal(one, left, other, right) {
  const nulled = holdsNull(left) ? one : holdsNull(right) && other;
  if (nulled) throw new Wrong(`${named(nulled)} is or holds null, which can be compared only with \`null\`.`);
  if (kindOf(left) !== kindOf(right) && !(left instanceof Exact && right instanceof Exact)) throw wrong(one, left, kindOf(right));
  return canonical(left) === canonical(right);
}

function contains(one, needle, other, among) {
  if (needle === null) throw wrong(one, needle, "something to look for");
  if (Array.isArray(among)) return among.map((item) => equal(one, needle, other, item)).includes(true);
  if (typeof among !== "string") throw wrong(other, among, "a list or text");
  if (typeof needle !== "string") throw wrong(one, needle, "text");
  return among.includes(needle);
}

function difference(one, left, other, right) {
  if (typeof left !== "string" || typeof right !== "string") return number(one, left)["-"](number(other, right));
  const [first, second] = [moment(left), moment(right)];
  if (first.form !== second.form) throw new Wrong(`${named(one)} is compared with a date that is written in another way.`);
  return first.at["-"](second.at);
}

function text(term, value) {
  if (value === null) throw wrong(term, value, "something to put in a text");
  return Array.isArray(value) || value instanceof Map ? canonical(value) : String(value);
}

const EXPRESSIONS = {
  constant: (scope, value) => value,
  number: (scope, digits) => Exact.of(digits),
  context: (scope) => scope.context,
  item: (scope) => scope.item,
  ran: (scope, step) => scope.ran(step).length > 0,
  output: (scope, step) => (scope.ran(step).length ? scope.ran(step)[0].output : UNKNOWN),
  outputs: (scope, step) => (scope.ran(step).length ? scope.ran(step).map((turn) => turn.output) : UNKNOWN),
  allowed: (scope, step) => scope.allowed(step),
  given: (scope) => scope.given,
  called: (scope, capability) => scope.calls.has(capability),
  call: (scope, capability) => scope.calls.get(capability) ?? UNKNOWN,

  read(scope, name, type, root, ...path) {
    let value = evaluate(scope, root);
    if (value === UNKNOWN) return UNKNOWN;
    for (const key of path) {
      const kind = typeof key === "string" ? "object" : "array";
      if (value !== null && kindOf(value) !== kind) throw new Wrong(`\`${name}\` reads into a value that is not an ${kind}.`);
      value = kind === "object" ? value?.get(key) : value?.[key];
      if (value === undefined) throw new Absent(`\`${name}\` is missing.`);
    }
    const why = value !== null && misfit(value, type);
    if (why) throw new Wrong(`\`${name}\` ${why}.`);
    return value;
  },

  exists: (scope, term) => present(scope, term) !== null,
  first: (scope, ...terms) =>
    terms.slice(0, -1).reduce((found, term) => found ?? present(scope, term), null) ?? evaluate(scope, terms.at(-1)),
  not(scope, term) {
    const held = truth(scope, term);
    return held === UNKNOWN ? held : !held;
  },
  and: connect(false),
  or: connect(true),

  list: (scope, ...terms) => combine(scope, terms, (values) => values),
  object: (scope, ...terms) =>
    combine(scope, terms, (values) => new Map(values.flatMap((key, at) => (at % 2 ? [] : [[key, values[at + 1]]])))),
  template: (scope, ...terms) => combine(scope, terms, (values) => values.map((value, at) => text(terms[at], value)).join("")),
  len: (scope, term) =>
    combine(scope, [term], ([value]) => {
      if (!value?.[Symbol.iterator] && value !== "") throw wrong(term, value, "a list or text");
      return Exact.of(String([...value].length));
    }),
  isNull: (scope, term) => combine(scope, [term], ([value]) => value === null),
  equal: (scope, one, other) => combine(scope, [one, other], ([left, right]) => equal(one, left, other, right)),
  isIn: (scope, one, other) => combine(scope, [one, other], ([left, right]) => contains(one, left, other, right)),
  isNullOrIn: (scope, one, other) =>
    combine(scope, [one, other], ([left, right]) => left === null || contains(one, left, other, right)),
  compare: (scope, one, operator, other) =>
    combine(scope, [one, other], ([left, right]) => {
      const { digits } = difference(one, left, other, right);
      return operator.includes(digits < 0n ? "<" : digits > 0n ? ">" : "=");
    }),
  calculate: (scope, one, operator, other) =>
    combine(scope, [one, other], ([left, right]) =>
      operator === "+" && typeof left === "string" && typeof right === "string"
        ? left + right
        : number(one, left)[operator](number(other, right)).limited(),
    ),
};

const CHECKS = {
  type(value, kind, ...checks) {
    const found = kindOf(value);
    if (kind !== "any" && kind !== found && !(kind === "number" && found === "integer")) return `is ${found}, not ${kind}`;
    return checks.map((check) => misfit(value, check)).find(Boolean);
  },
  nullable: (value, ...type) => value !== null && CHECKS.type(value, ...type),
  oneOf: (value, ...choices) =>
    !choices.some((choice) => canonical(evaluate(null, choice)) === canonical(value)) && "is not one of its choices",
  items(value, type) {
    const why = Array.isArray(value) && value.map((item) => misfit(item, type)).find(Boolean);
    return why && `has an item that ${why}`;
  },
  field(value, name, type) {
    const why = value instanceof Map && value.has(name) && misfit(value.get(name), type);
    return why && `has a \`${name}\` that ${why}`;
  },
  required: (value, name, type) =>
    value instanceof Map && !value.has(name) ? `has no \`${name}\`` : CHECKS.field(value, name, type),
};

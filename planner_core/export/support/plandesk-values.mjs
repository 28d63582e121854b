// The values that a Plandesk flow works on: JSON's, with exact numbers. An object is a Map, so no key is special.

/** A value of the wrong type. The message names the value and never quotes it. */
export class Wrong extends Error {}
/** A value that is not there. */
export class Absent extends Wrong {}

const MAX_DIGITS = 400, MAX_DEPTH = 64, QUOTIENT_DIGITS = 34;
const abs = (whole) => (whole < 0n ? -whole : whole);
const length = (whole) => String(abs(whole)).length;
const ten = (power) => 10n ** BigInt(power);

/** The number `digits` × 10^`power`, with no trailing zeros in `digits`. */
export class Exact {
  constructor(digits, power) {
    for (; digits && digits % 10n === 0n; power++) digits /= 10n;
    [this.digits, this.power] = [digits, digits ? power : 0];
  }

  static of(text) {
    const [, whole, fraction = "", power = 0] = /^(-?\d+)(?:\.(\d+))?(?:e([+-]\d+))?$/.exec(text);
    return new Exact(BigInt(whole + fraction), power - fraction.length).limited();
  }

  /** The power of ten of the first digit. */
  get magnitude() {
    return length(this.digits) + this.power - 1;
  }

  limited() {
    if (Math.max(Math.abs(this.magnitude) + 1, length(this.digits)) <= MAX_DIGITS) return this;
    throw new Wrong(`A number has more than ${MAX_DIGITS} digits.`);
  }

  "+"(other) {
    const power = Math.min(this.power, other.power);
    return new Exact(this.digits * ten(this.power - power) + other.digits * ten(other.power - power), power);
  }

  "-"(other) {
    return this["+"](new Exact(-other.digits, other.power));
  }

  "*"(other) {
    return new Exact(this.digits * other.digits, this.power + other.power);
  }

  /** Rounded half to even, where it has more than QUOTIENT_DIGITS digits. */
  "/"(other) {
    if (!other.digits) throw new Wrong("A number is divided by zero.");
    if (!this.digits) return this;
    const shift = QUOTIENT_DIGITS + 1 + length(other.digits);
    const [top, bottom] = [abs(this.digits) * ten(shift), abs(other.digits)];
    const extra = length(top / bottom) - QUOTIENT_DIGITS, unit = bottom * ten(extra);
    const kept = top / unit, twice = 2n * (top % unit);
    const rounded = twice > unit || (twice === unit && kept % 2n) ? kept + 1n : kept;
    const sign = this.digits < 0n === other.digits < 0n ? 1n : -1n;
    return new Exact(sign * rounded, this.power - other.power - shift + extra);
  }

  toString() {
    const sign = this.digits < 0n ? "-" : "", digits = String(abs(this.digits));
    if (this.power >= 0) return sign + digits + "0".repeat(this.power);
    const padded = digits.padStart(1 - this.power, "0");
    return `${sign}${padded.slice(0, this.power)}.${padded.slice(this.power)}`;
  }
}

/** JavaScript data as a flow sees it. A number becomes the decimal that it prints as, so 0.1 is exactly 0.1. */
export function toValue(raw, depth = 0) {
  if (depth > MAX_DEPTH) throw new Wrong(`A value is nested more than ${MAX_DEPTH} levels deep.`);
  if (typeof raw?.toJSON === "function") raw = raw.toJSON();
  if (raw === undefined || raw === null) return null;
  if (typeof raw === "string" || typeof raw === "boolean") return raw;
  if (typeof raw === "bigint" || Number.isFinite(raw)) return Exact.of(String(raw));
  if (Array.isArray(raw)) return Array.from(raw, (item) => toValue(item, depth + 1));
  if (typeof raw !== "object" || (raw[Symbol.iterator] && !(raw instanceof Map))) throw new Wrong("A value is not JSON.");
  const entries = (raw instanceof Map ? [...raw] : Object.entries(raw)).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [String(key), toValue(item, depth + 1)]));
}

/** A value as a task takes it. A number is never rounded to fit. */
export function toPlain(value) {
  if (Array.isArray(value)) return value.map(toPlain);
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toPlain(item)]));
  if (!(value instanceof Exact)) return value;
  const number = Number(String(value));
  if (Number.isFinite(number) && String(toValue(number)) === String(value)) return number;
  throw new Wrong("A number has more digits than JavaScript can hold.");
}

export function kindOf(value) {
  if (value instanceof Exact) return value.power < 0 ? "number" : "integer";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

const byCodePoint = (one, other) => Buffer.compare(Buffer.from(one), Buffer.from(other));

/** JSON that is the same for equal values. */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value instanceof Map) {
    return `{${[...value.keys()].sort(byCodePoint).map((key) => `${canonical(key)}:${canonical(value.get(key))}`)}}`;
  }
  if (!(value instanceof Exact)) return JSON.stringify(value);
  return value.magnitude < -6 ? `${new Exact(value.digits, value.power - value.magnitude)}E${value.magnitude}` : `${value}`;
}

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(Z|([+-])(\d\d)(?::?([0-5]\d))?)?)?$/;

/** The date or time that ISO 8601 text stands for, in microseconds. Only two of one `form` can be compared. */
export function moment(text) {
  const [, day, hour, minute = 0, second = 0, fraction = "", zone, sign = "+", hours = 0, minutes = 0] = MOMENT.exec(text) ?? [];
  const midnight = new Date(`${day}T00:00Z`);
  if (midnight.toJSON()?.slice(0, 10) !== day || !(day >= "0001") || hour > 23 || minute > 59 || second > 59 || hours > 23) {
    throw new Wrong("Text that is not a date has no order.");
  }
  const seconds = midnight / 1000 + (hour ?? 0) * 3600 + minute * 60 + +second - `${sign}60` * (hours * 60 + +minutes);
  const at = new Exact(BigInt(seconds) * ten(6) + BigInt(fraction.padEnd(6, "0").slice(0, 6)), 0);
  return { form: zone ? "zoned" : hour ? "time" : "date", at };
}

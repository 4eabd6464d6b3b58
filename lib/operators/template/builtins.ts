// Go's own functions. `and` and `or` stop early, so the executor runs those itself.
import { TemplateError, UnknowableError } from "./errors";
import { formatValue, sprint, sprintf } from "./format";
import { asText, type Library, ofAtLeast, ofValues } from "./functions";
import {
  bytesOf,
  floatOf,
  fromBytes,
  goType,
  integerOf,
  isMap,
  isNil,
  isTrue,
  itemsOf,
  known,
  member,
  Strings,
  unredacted,
} from "./values";

function comparable(value: unknown): string | boolean | bigint | number | undefined {
  if (typeof value === "string") return unredacted(value);
  return typeof value === "boolean" ? value : (integerOf(value) ?? floatOf(value));
}

function incomparable(left: unknown, right: unknown): TemplateError {
  return new TemplateError(`cannot compare ${goType(left)} with ${goType(right)}`);
}

function equal(left: unknown, right: unknown): boolean {
  if (isNil(left) || isNil(right)) return isNil(left) && isNil(right);
  const [first, second] = [comparable(left), comparable(right)];
  if (first === undefined || typeof first !== typeof second) throw incomparable(left, right);
  return first === second;
}

function less(left: unknown, right: unknown): boolean {
  const [first, second] = [comparable(left), comparable(right)];
  if (
    first === undefined ||
    second === undefined ||
    typeof first !== typeof second ||
    typeof first === "boolean"
  )
    throw incomparable(left, right);
  return first < second;
}

function position(index: unknown, most: number): number {
  const integer = integerOf(index);
  if (integer === undefined) throw new TemplateError(`cannot index a list with ${goType(index)}`);
  if (integer < 0 || integer > most) throw new TemplateError(`index ${integer} is out of range`);
  return Number(integer);
}

function element(item: unknown, index: unknown): unknown {
  if (isMap(item)) return member(item, asText(index));
  if (typeof item === "string") {
    position(index, bytesOf(item).length - 1);
    throw new UnknowableError("Sluice does not evaluate single bytes of a string");
  }
  const items = itemsOf(item);
  if (!items) throw new TemplateError(`cannot index ${goType(item)}`);
  return known(items[position(index, items.length - 1)]);
}

function index([item, ...indexes]: readonly unknown[]): unknown {
  if (isNil(item)) throw new TemplateError("cannot index <nil>");
  return indexes.reduce(element, item);
}

function slice([item, ...indexes]: readonly unknown[]): unknown {
  const length = typeof item === "string" ? bytesOf(item).length : itemsOf(item)?.length;
  if (length === undefined || indexes.length > (typeof item === "string" ? 2 : 3))
    throw new TemplateError(`cannot slice ${goType(item)} like that`);
  const [start = 0, end = length, capacity = length] = indexes.map((bound) => position(bound, length));
  if (start > end || end > capacity) throw new TemplateError("the bounds of the slice are out of order");
  if (typeof item === "string") return fromBytes(bytesOf(item).slice(start, end));
  return item instanceof Strings
    ? new Strings(item.items.slice(start, end))
    : itemsOf(item)?.slice(start, end);
}

export const BUILTINS: Library = {
  not: ofValues((value) => !isTrue(value)),
  eq: ofAtLeast(2, ([first, ...others]) => others.some((other) => equal(first, other))),
  ne: ofValues((left, right) => !equal(left, right)),
  lt: ofValues(less),
  le: ofValues((left, right) => less(left, right) || equal(left, right)),
  gt: ofValues((left, right) => !less(left, right) && !equal(left, right)),
  ge: ofValues((left, right) => !less(left, right)),
  index: ofAtLeast(1, index),
  slice: ofAtLeast(1, slice),
  print: ofAtLeast(0, sprint),
  println: ofAtLeast(0, (values) => `${values.map(formatValue).join(" ")}\n`),
  printf: ofAtLeast(1, ([format, ...operands]) => sprintf(asText(format), operands)),
};

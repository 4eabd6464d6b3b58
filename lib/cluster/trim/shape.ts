import { type Fields, isFields, isList } from "@/lib/cluster/fields";
import { redactValue } from "@/lib/cluster/redact";

/** What to keep of a value: all of it (redacted), what a function returns, or some fields of it or of its items. */
export type Shape = true | ((value: unknown) => unknown) | FieldShapes;

export interface FieldShapes {
  readonly [field: string]: Shape;
}

export function keep(value: unknown, shape: Shape): unknown {
  if (shape === true) return redactValue(value);
  if (typeof shape === "function") return shape(value);
  if (isList(value)) return value.map((item) => keep(item, shape));
  return isFields(value) ? keepFields(value, shape) : undefined;
}

export function keepFields(fields: Fields, shapes: FieldShapes): Fields {
  const kept: Fields = {};
  for (const name in shapes) {
    const shape = shapes[name];
    const value = shape === undefined || fields[name] === undefined ? undefined : keep(fields[name], shape);
    if (value !== undefined) kept[name] = value;
  }
  return kept;
}

/** Keeps every field, giving the named ones their own shape. */
export function allFields(exceptions: FieldShapes): Shape {
  return (value) => {
    if (!isFields(value)) return undefined;
    const shapes = Object.fromEntries(Object.keys(value).map((name): [string, Shape] => [name, true]));
    return keepFields(value, { ...shapes, ...exceptions });
  };
}

export const dropped: Shape = () => undefined;

/** For large fields that cannot hold a credential, where copying and redacting would only cost time. */
export const asItIs: Shape = (value) => value;

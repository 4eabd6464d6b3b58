import type { Condition, Test } from "@/lib/operators/katalog/model";
import { formatValue } from "@/lib/operators/template/format";
import {
  attempt,
  isTemplate,
  render,
  type Rendered,
  type TemplateScope,
} from "@/lib/operators/template/render";
import { isMap, member, typeName, WAS_REDACTED } from "@/lib/operators/template/values";
import { compare, flawIn } from "./comparisons";
import { checkTime } from "./time-conditions";
import { type Check, negated, verdictOf } from "./verdict";

type FieldTest = Extract<Test, { type: "field" }>;

const TYPE_OPERATORS = new Map(
  Object.entries({
    typeMap: "map",
    typeList: "slice",
    typeString: "string",
    typeNumber: "number",
    typeBool: "bool",
    typeNull: "null",
  }),
);

function splitPath(path: string): string[] {
  const steps = path.startsWith(".") ? path.slice(1) : path;
  return path.includes("\\")
    ? steps.split(/(?<!\\)\./).map((step) => step.replaceAll("\\.", "."))
    : steps.split(".");
}

function valueAtPath(path: string, scope: TemplateScope): unknown {
  return splitPath(path).reduce<unknown>(
    (value, step) => (isMap(value) ? member(value, step) : null),
    scope.data,
  );
}

function readField(field: string, scope: TemplateScope): Rendered {
  return isTemplate(field)
    ? render(field, scope)
    : attempt(() => formatValue(valueAtPath(field, scope) ?? ""));
}

// A type is always read at a dot path, so the text of a template leads nowhere and its type is null.
function readType(field: string, scope: TemplateScope): Rendered {
  if (!isTemplate(field)) return attempt(() => typeName(valueAtPath(field, scope)));
  const rendered = render(field, scope);
  return rendered.type === "text" ? { type: "text", text: "null" } : rendered;
}

/** A wanted value whose template fails is compared as it was written. */
function readWanted(wanted: string, scope: TemplateScope): Exclude<Rendered, { type: "error" }> {
  const rendered = isTemplate(wanted) ? render(wanted, scope) : undefined;
  return rendered && rendered.type !== "error" ? rendered : { type: "text", text: wanted };
}

function checkField({ field, operator, wanted: written }: FieldTest, scope: TemplateScope): Check {
  const wantedType = TYPE_OPERATORS.get(operator);
  const isTypeTest = wantedType !== undefined || operator === "typeOf";
  const takesValue = !["exists", "notExists", "unique"].includes(operator);
  const left = isTypeTest ? readType(field, scope) : readField(field, scope);
  const right = readWanted(takesValue ? (wantedType ?? written) : "", scope);
  const actual = left.type === "text" ? left.text : undefined;
  const wanted = right.type === "text" ? right.text : undefined;
  const result = (holds: boolean | undefined, remark?: string): Check => ({
    subject: field,
    operator,
    wanted: takesValue ? (wanted ?? written) : undefined,
    actual,
    verdict: verdictOf(holds),
    remark,
  });

  if (left.type === "error") return result(false, `the template stops with an error (${left.reason})`);
  if (operator === "unique" && (left.type === "text" || !isTemplate(field)))
    return result(true, "unique always holds in a gate");
  const comparison = isTypeTest || operator === "unique" ? "equals" : operator;
  const flaw = flawIn(comparison, wanted);
  if (flaw) return result(false, flaw);
  if (left.type === "unknown") return result(undefined, left.reason);
  if (right.type === "unknown") return result(undefined, right.reason);
  const holds = compare(comparison, left.text, right.text);
  return result(holds, holds === undefined ? WAS_REDACTED : undefined);
}

export function checkCondition(condition: Condition, scope: TemplateScope): Check {
  if (scope.budget) scope.budget.left--;
  const check = condition.type === "field" ? checkField(condition, scope) : checkTime(condition, scope.now);
  return condition.negate ? { ...check, negate: true, verdict: negated(check.verdict) } : check;
}

import type { Cursor } from "./cursor";
import type { Condition, Conditions, ExternalCall, Gate, PreReconcile, Test } from "./model";

// The first one that is not empty wins.
const SHORTHANDS = Object.entries({
  equals: "equals",
  notEquals: "notEquals",
  prefix: "prefix",
  notPrefix: "notPrefix",
  suffix: "suffix",
  notSuffix: "notSuffix",
  contains: "contains",
  notContains: "notContains",
  regex: "regex",
  greaterThan: "gt",
  lessThan: "lt",
  greaterThanOrEqual: "gte",
  lessThanOrEqual: "lte",
  min: "gte",
  max: "lte",
  between: "between",
  notBetween: "notBetween",
  in: "in",
  notIn: "notIn",
});

function readComparison(condition: Cursor): { operator: string; wanted: string } {
  for (const operator of ["exists", "notExists"])
    if (condition.at(operator).flag()) return { operator, wanted: "" };
  for (const [shorthand, operator] of SHORTHANDS) {
    const wanted = condition.at(shorthand).text();
    if (wanted) return { operator, wanted };
  }
  const wanted = condition.at("value").text();
  return { operator: condition.at("operator").text() || (wanted ? "equals" : "exists"), wanted };
}

function readTest(condition: Cursor): Test {
  const time = condition.at("time");
  const day = condition.at("dayOfWeek");
  const schedule = condition.at("cron").text();
  if (time.present) return { type: "time", after: time.at("after").text(), before: time.at("before").text() };
  if (day.present) {
    return {
      type: "day",
      weekday: day.at("weekday").flag(),
      weekend: day.at("weekend").flag(),
      in: day.at("in").texts(),
      notIn: day.at("notIn").texts(),
    };
  }
  if (schedule) return { type: "cron", schedule, duration: condition.at("duration").text() };
  return { type: "field", field: condition.at("field").text(), ...readComparison(condition) };
}

function readCondition(condition: Cursor): Condition {
  return { ...readTest(condition), negate: condition.at("negate").flag() ?? false };
}

function readConditions(parent: Cursor): Conditions {
  return {
    when: parent.at("when").items().map(readCondition),
    or: parent.at("or").or(parent.at("anyOf")).items().map(readCondition),
  };
}

function readCall(call: Cursor): ExternalCall {
  // `continueOnError` covers the call itself, but not fetching its credential.
  const mayAbort = !call.at("continueOnError").flag() || call.at("auth").present;
  return { name: call.at("name").text(), mayAbort, ...readConditions(call) };
}

export function readGate(gate: Cursor, name: string): Gate | undefined {
  if (!gate.present) return undefined;
  return {
    name,
    path: gate.path,
    ...readConditions(gate),
    sentinels: gate.at("sentinels").texts(),
    external: gate.at("external").items().map(readCall),
    failPolicy: gate.at("failPolicy").text() || "open",
    eventAware: gate.at("eventAware").flag() ?? false,
  };
}

export function readPreReconcile(block: Cursor): PreReconcile | undefined {
  if (!block.present) return undefined;
  return {
    path: block.path,
    external: block.at("external").items().map(readCall),
    sentinels: block.at("sentinels").texts(),
    enqueueGate: readGate(block.at("enqueueGate"), "preReconcile.enqueueGate"),
    reconcileGate: readGate(block.at("reconcileGate"), "preReconcile.reconcileGate"),
  };
}

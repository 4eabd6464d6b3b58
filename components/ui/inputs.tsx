"use client";

import { clsx } from "clsx";
import { Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { clipMiddle, figure, LONGEST_FILTER } from "@/lib/base/words";

const CONTROL = "rounded-md border border-line-strong bg-surface placeholder:text-faint -outline-offset-1";

/** A value once it has stopped changing, so that typing asks the server once. */
export function useSettled<Value>(value: Value, delay = 150): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return settled;
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input spellCheck={false} className={clsx(CONTROL, "h-8 min-w-0 px-2.5", className)} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      spellCheck={false}
      className={clsx(CONTROL, "w-full p-2.5 font-mono text-xs leading-5", className)}
      {...rest}
    />
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="flex min-w-0 flex-col gap-1">
      <span className="text-xs font-medium text-muted">{label}</span>
      {children}
    </label>
  );
}

interface ControlProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  className?: string;
}

export function SearchInput({ label, value, onChange, className = "w-56" }: ControlProps<string>): ReactNode {
  return (
    <div className={clsx("relative max-w-full", className)}>
      <Search aria-hidden className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-faint" />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(clipMiddle(event.target.value, LONGEST_FILTER))}
        className="w-full pl-8"
      />
    </div>
  );
}

export interface Choice<Value extends string> {
  value: Value;
  label: string;
  count?: number;
}

export interface ChoiceProps<Value extends string> extends Omit<ControlProps<Value>, "className"> {
  choices: readonly Choice<Value>[];
}

/** For a filter by namespace, in which the empty value means all. */
export const namespaceChoices = (names: readonly string[]): Choice<string>[] => [
  { value: "", label: "All namespaces" },
  ...names.map((name) => ({ value: name, label: name })),
];

export function Select<Value extends string>({
  label,
  value,
  onChange,
  choices,
  className,
}: ChoiceProps<Value> & { className?: string }): ReactNode {
  const known = choices.some((choice) => choice.value === value);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) =>
        onChange(choices.find((choice) => choice.value === event.target.value)?.value ?? value)
      }
      className={clsx(CONTROL, "select h-8 max-w-full min-w-0 truncate pr-7 pl-2.5", className)}
    >
      {/* A pasted link may name a choice that is gone. */}
      {!known && <option value={value}>{value}</option>}
      {choices.map((choice) => (
        <option key={choice.value} value={choice.value}>
          {choice.count === undefined ? choice.label : `${choice.label} (${choice.count})`}
        </option>
      ))}
    </select>
  );
}

/** A few exclusive choices, all in sight. */
export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  choices,
}: ChoiceProps<Value>): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="inline-flex max-w-full flex-wrap gap-0.5 rounded-md border bg-sunken p-0.5"
    >
      {choices.map((choice) => (
        <button
          key={choice.value}
          type="button"
          aria-pressed={choice.value === value}
          onClick={() => onChange(choice.value)}
          className="h-6.5 rounded px-2.5 font-medium whitespace-nowrap text-muted hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs aria-pressed:ring-1 aria-pressed:ring-line-strong"
        >
          {choice.label}
          {choice.count !== undefined && (
            <span className="ml-1.5 font-normal tabular-nums">{figure(choice.count)}</span>
          )}
        </button>
      ))}
    </div>
  );
}

export function Checkbox({
  label,
  value,
  onChange,
  hideLabel,
  className,
}: ControlProps<boolean> & { hideLabel?: boolean }): ReactNode {
  return (
    <label className={clsx("relative inline-flex cursor-pointer items-center gap-2", className)}>
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.target.checked)}
        className="size-3.5 shrink-0 accent-accent"
      />
      <span className={clsx(hideLabel && "sr-only")}>{label}</span>
    </label>
  );
}

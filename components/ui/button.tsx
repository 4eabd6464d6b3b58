import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:bg-accent/90",
  secondary:
    "border border-line-strong bg-surface hover:bg-sunken aria-pressed:border-accent aria-pressed:bg-accent-tint aria-pressed:text-accent",
  ghost: "text-muted hover:bg-sunken hover:text-ink aria-pressed:bg-accent-tint aria-pressed:text-accent",
};

const SIZES = { normal: "h-8 px-3", small: "h-7 px-2 text-xs", square: "size-7" };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** For a link that should look like a button. */
export function buttonClass({ variant = "secondary", size = "normal" }: Look = {}): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors disabled:opacity-50 [&>svg]:size-3.5 [&>svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
  );
}

type ButtonProps = ComponentProps<"button"> & Look & { icon?: LucideIcon };

export function Button({ variant, size, icon: Icon, className, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={clsx(buttonClass({ variant, size }), className)} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="ghost" size="square" aria-label={label} title={label} {...rest} />;
}

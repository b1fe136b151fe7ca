// The button, in shadcn's variants and sizes.

import { cva, type VariantProps } from "class-variance-authority";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

export const buttonVariants = cva(
  "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg text-sm font-medium transition-colors select-none disabled:cursor-not-allowed disabled:opacity-45 aria-disabled:cursor-not-allowed [&_svg]:size-4 [&_svg]:shrink-0",
  {
    variants: {
      variant: {
        default: "bg-primary text-primary-foreground shadow-xs not-disabled:hover:bg-primary/85",
        outline: "border border-input bg-card shadow-xs not-disabled:hover:bg-accent",
        ghost:
          "text-muted-foreground not-disabled:hover:bg-accent not-disabled:hover:text-foreground",
        link: "text-brand underline-offset-4 not-disabled:hover:underline",
      },
      size: {
        default: "min-h-9 px-3.5 py-1.5",
        sm: "h-8 px-2.5 text-[13px] whitespace-nowrap",
        icon: "size-8",
      },
    },
    defaultVariants: { variant: "default", size: "default" },
  },
);

type Props = ComponentProps<"button"> & VariantProps<typeof buttonVariants>;

export function Button({ className, variant, size, ...props }: Props) {
  return (
    <button type="button" className={cn(buttonVariants({ variant, size }), className)} {...props} />
  );
}

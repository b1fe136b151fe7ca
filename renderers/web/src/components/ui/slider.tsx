// A slider with one thumb.

import { Slider as Primitive } from "radix-ui";
import type { ComponentProps } from "react";

type Props = ComponentProps<typeof Primitive.Root> & {
  thumb: ComponentProps<typeof Primitive.Thumb>;
};

export function Slider({ thumb, ...props }: Props) {
  return (
    <Primitive.Root className="relative flex h-6 touch-none items-center select-none" {...props}>
      <Primitive.Track className="relative h-1.5 grow overflow-hidden rounded-full bg-border">
        <Primitive.Range className="absolute h-full bg-primary" />
      </Primitive.Track>
      <Primitive.Thumb
        className="relative block size-4.5 rounded-full border-2 border-primary bg-card shadow-sm after:absolute after:-inset-1.5"
        {...thumb}
      />
    </Primitive.Root>
  );
}

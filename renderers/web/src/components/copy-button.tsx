// Copies text, and says whether that worked.

import { CheckIcon, CopyIcon, XIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "./ui/button";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "Could not copy">();
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), 2000);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Could not copy");
    }
  }
  const Icon = !outcome ? CopyIcon : outcome === "Copied" ? CheckIcon : XIcon;
  return (
    <Button
      variant="ghost"
      size="icon"
      className="relative size-7 [&_svg]:size-3.5"
      aria-label={label}
      title={outcome ?? label}
      onClick={copy}
    >
      <Icon />
      <span aria-live="polite" className="sr-only">
        {outcome}
      </span>
    </Button>
  );
}

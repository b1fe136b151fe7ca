// What a new task shows: who the agent is, and what to try.

import { ArrowUpRightIcon, InfoIcon } from "lucide-react";
import { Logo } from "@/app/logo";
import { useSession } from "@/app/session-context";
import { Markdown } from "@/markdown/markdown";

export function Welcome() {
  const session = useSession();
  const { name, description, notice, suggestions, commands } = session.harness.agent;
  const help = commands.filter(({ name }) => name === "help").map(({ name }) => `/${name}`);
  const offers = [...new Set(suggestions.length > 0 ? suggestions : ["What can you do?", ...help])];
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto">
      <div className="m-auto flex w-full max-w-2xl flex-col items-center gap-2 px-5 py-8 text-center">
        <Logo className="mb-3 size-12 drop-shadow-lg drop-shadow-brand/25" />
        <p className="text-2xl font-semibold tracking-tight sm:text-[28px]">Ask {name}</p>
        <p className="max-w-md text-[15px] text-balance text-muted-foreground">{description}</p>
        <ul aria-label="Things to try" className="mt-6 grid w-full gap-2 sm:grid-cols-2">
          {offers.slice(0, 6).map((text) => (
            <li key={text} className="grid sm:odd:last:col-span-2">
              <button
                type="button"
                className="group flex items-center justify-between gap-3 rounded-xl border bg-card px-4 py-3 text-left shadow-xs transition-colors hover:bg-accent"
                onClick={() => session.say(text)}
              >
                <span className="min-w-0 wrap-break-word">{text}</span>
                <ArrowUpRightIcon className="size-4 shrink-0 text-muted-foreground group-hover:text-brand" />
              </button>
            </li>
          ))}
        </ul>
        {notice && (
          <div className="mt-3 flex w-full gap-2.5 rounded-xl bg-brand/6 px-4 py-3 text-left text-[13px] leading-5">
            <InfoIcon className="mt-0.5 size-4 shrink-0 text-brand" />
            <Markdown text={notice} className="wrap-anywhere" />
          </div>
        )}
      </div>
    </div>
  );
}

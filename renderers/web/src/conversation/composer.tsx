// The composer, which becomes a WAI-ARIA combobox of the agent's commands when it starts with "/".

import { ArrowUpIcon, PlusIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { useSession, useSessionState, useTask } from "@/app/session-context";
import { TaskLink } from "@/app/task-link";
import { Button, buttonVariants } from "@/components/ui/button";
import { cn } from "@/lib/cn";
import { useStore } from "@/lib/store";
import type { Command } from "@/model/agent";
import { isTerminal } from "@/model/view";

export function Composer() {
  const session = useSession();
  const draft = useSessionState((state) => state.draft);
  const state = useTask((task) => task.state);
  if (!isTerminal(state)) return <Field draft={draft} />;
  return (
    <div className="flex flex-wrap items-center justify-between gap-2 rounded-2xl border bg-sidebar py-2.5 pr-2.5 pl-4 text-muted-foreground">
      <p>{state === "FAILED" ? "This task failed." : `This task was ${state?.toLowerCase()}.`}</p>
      <TaskLink
        className={cn(buttonVariants({ variant: "outline", size: "sm" }), "text-foreground")}
        onClickCapture={() => session.handDraftOn()}
      >
        <PlusIcon /> {draft ? "Take my draft to a new task" : "Start a new task"}
      </TaskLink>
    </div>
  );
}

function Field({ draft }: { draft: string }) {
  const session = useSession();
  const { participant } = session.harness;
  const commands = useStore(session.harness.commands, (all) => all);
  const listId = useId();
  const ref = useRef<HTMLTextAreaElement>(null);
  const [isDismissed, setDismissed] = useState(false);
  const [wanted, setWanted] = useState(0);
  const options = isDismissed ? [] : commandsFor(draft, commands);
  const at = Math.min(wanted, options.length - 1);
  const active = options[at];

  useEffect(() => {
    // On a touch screen, focus would cover the conversation with a keyboard.
    if (matchMedia("(pointer: fine)").matches) ref.current?.focus();
  }, []);

  function type(text: string) {
    if (text.startsWith("/") && !draft.startsWith("/")) void session.harness.refreshCommands();
    session.setDraft(text);
    setDismissed(false);
    setWanted(0);
  }

  function accept({ name }: Command) {
    type(`/${name} `);
    ref.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, nativeEvent } = event;
    // Enter also ends an input method's composition, which Safari reports only as key code 229.
    if (nativeEvent.isComposing || nativeEvent.keyCode === 229 || shiftKey) return;
    const isTypedOut = active && draft === `/${active.name}` && !active.argument_hint;
    if (key === "Enter" && (!active || isTypedOut)) session.submitDraft();
    else if (!active) return;
    else if (key === "Enter" || key === "Tab") accept(active);
    else if (key === "ArrowDown") setWanted((at + 1) % options.length);
    else if (key === "ArrowUp") setWanted((at + options.length - 1) % options.length);
    else if (key === "Escape") setDismissed(true);
    else return;
    event.preventDefault();
  }

  const combobox = draft.startsWith("/") && {
    role: "combobox",
    "aria-autocomplete": "list" as const,
    "aria-expanded": active !== undefined,
    "aria-controls": active && listId,
    "aria-activedescendant": active && `${listId}-${at}`,
  };
  return (
    <div className="relative rounded-[20px] border border-input bg-card shadow-sm outline-ring/25 has-[textarea:focus-visible]:border-ring has-[textarea:focus-visible]:outline-3 has-[textarea:focus-visible]:outline-offset-0">
      {active && <CommandList id={listId} options={options} at={at} onChoose={accept} />}
      <textarea
        ref={ref}
        aria-label="Message"
        aria-describedby={`${listId}-hint`}
        {...combobox}
        rows={1}
        placeholder={commands.length > 0 ? "Ask anything, or type / for commands" : "Ask anything"}
        className="field-sizing-content block max-h-[30dvh] w-full resize-none px-4 pt-3 pb-1 text-base outline-none placeholder:text-muted-foreground sm:text-[15px]"
        value={draft}
        onChange={({ target }) => type(target.value)}
        onKeyDown={onKeyDown}
        onBlur={() => setDismissed(true)}
        onFocus={() => setDismissed(false)}
      />
      <div className="flex items-end justify-between gap-2 pr-2 pb-2 pl-4">
        <p id={`${listId}-hint`} className="truncate pb-1 text-xs text-muted-foreground">
          Enter to send{participant && ` as ${participant}`}
          <span className="max-sm:hidden"> · Shift+Enter for a new line</span>
        </p>
        <Button
          size="icon"
          className="rounded-full disabled:opacity-25"
          aria-label="Send"
          disabled={!draft.trim()}
          onClick={() => {
            session.submitDraft();
            ref.current?.focus();
          }}
        >
          <ArrowUpIcon />
        </Button>
      </div>
    </div>
  );
}

/** The commands that the draft could become, best first, while it is still only a name. */
function commandsFor(draft: string, commands: readonly Command[]) {
  const typed = /^\/(\S*)$/.exec(draft)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const rank = ({ name }: Command) => (name === typed ? 0 : name.startsWith(typed) ? 1 : 2);
  return commands
    .filter(({ name }) => name.toLowerCase().includes(typed))
    .sort((a, b) => rank(a) - rank(b));
}

interface ListProps {
  id: string;
  options: Command[];
  at: number;
  onChoose: (command: Command) => void;
}

function CommandList({ id, options, at, onChoose }: ListProps) {
  useEffect(() => {
    document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: "nearest" });
  }, [id, at]);
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Commands"
      tabIndex={-1}
      className="absolute inset-x-0 bottom-full z-10 mb-2 max-h-[min(18rem,40dvh)] scroll-py-1.5 overflow-y-auto rounded-2xl border bg-card p-1.5 shadow-xl"
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((command, place) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: focus stays in the combobox, which has the keys
        <div
          key={command.name}
          id={`${id}-${place}`}
          role="option"
          tabIndex={-1}
          aria-selected={place === at}
          className="flex cursor-pointer items-baseline gap-x-3 rounded-[10px] px-2.5 py-2 text-[13px] hover:bg-accent/60 aria-selected:bg-accent max-sm:flex-col"
          onClick={() => onChoose(command)}
        >
          <span className="max-w-full shrink-0 truncate font-mono sm:max-w-3/5">
            <span className="font-medium">/{command.name}</span>{" "}
            <span className="text-muted-foreground">{command.argument_hint}</span>
          </span>
          <span className="max-w-full truncate text-muted-foreground sm:ml-auto">
            {command.description}
          </span>
        </div>
      ))}
    </div>
  );
}

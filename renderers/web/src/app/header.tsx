// The bar at the top: the agent, the Harness field, who the person is, and the theme.

import { LogOutIcon, MonitorIcon, MoonIcon, ServerIcon, SunIcon, UserIcon } from "lucide-react";
import { useId, useLayoutEffect, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { remembered } from "@/lib/storage";
import type { Connection } from "./connection";
import { Logo } from "./logo";
import { baseUrlOf, hrefWith, navigate } from "./route";

export function Header({ connection, isFixture }: { connection: Connection; isFixture: boolean }) {
  const { harness, server } = connection;
  const model = harness?.agent.model;
  return (
    <header className="flex h-13 shrink-0 items-center gap-2.5 border-b bg-sidebar pr-2 pl-3 sm:pl-4">
      <Logo className="size-6.5" />
      <h1 className="min-w-12 truncate text-[15px] font-semibold tracking-tight">
        {harness?.agent.name ?? "tiny-harness"}
      </h1>
      {model && (
        <Badge variant="outline" className="max-md:hidden">
          {model.provider === "none" ? "No model" : model.name || model.provider}
        </Badge>
      )}
      <HarnessField
        key={server}
        shown={isFixture ? "" : server.replace(/\/$/, "")}
        isFixture={isFixture}
      />
      {harness?.participant && (
        <span className="flex items-center gap-1.5 pl-1 text-[13px] text-muted-foreground max-md:hidden">
          <UserIcon className="size-3.5" />
          {harness.participant}
        </span>
      )}
      {connection.hasToken && (
        <Button
          variant="ghost"
          size="icon"
          className="-mr-2"
          aria-label="Forget the token"
          title="Forget the token"
          onClick={() => connection.setToken(undefined)}
        >
          <LogOutIcon />
        </Button>
      )}
      <ThemeButton />
    </header>
  );
}

function HarnessField({ shown, isFixture }: { shown: string; isFixture: boolean }) {
  const id = useId();
  const [text, setText] = useState(shown);
  function connect() {
    if (text === shown) return;
    const server = text.trim() && baseUrlOf(text.trim());
    // Only an address that the person typed is remembered, never one from a link.
    remembered.set("server", server);
    const change = { server: server ?? text, task: undefined, fixture: undefined };
    if (isFixture || !text.trim()) location.assign(hrefWith(change));
    else navigate(change);
  }
  return (
    <div className="relative ml-auto flex max-w-44 shrink-0 grow basis-28 items-center gap-2 sm:max-w-72 sm:basis-44">
      <label htmlFor={id} className="text-[13px] text-muted-foreground max-sm:sr-only">
        Harness
      </label>
      <div className="relative min-w-0 grow">
        <ServerIcon className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-muted-foreground" />
        <Input
          id={id}
          inputMode="url"
          enterKeyHint="go"
          spellCheck={false}
          autoComplete="off"
          placeholder={isFixture ? "Scripted demo" : "This page's server"}
          className="h-8 truncate border-border pl-8 shadow-none sm:text-[13px]"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={({ key }) => {
            if (key === "Enter") connect();
            if (key === "Escape") setText(shown);
          }}
        />
      </div>
    </div>
  );
}

const THEMES = {
  system: { Icon: MonitorIcon, next: "light" },
  light: { Icon: SunIcon, next: "dark" },
  dark: { Icon: MoonIcon, next: "system" },
} as const;

function ThemeButton() {
  const [theme, setTheme] = useState<keyof typeof THEMES>(() => {
    const saved = remembered.get("theme");
    return saved === "light" || saved === "dark" ? saved : "system";
  });
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remembered.set("theme", theme);
  }, [theme]);
  const { Icon, next } = THEMES[theme];
  return (
    <Button
      variant="ghost"
      size="icon"
      aria-label={`Theme: ${theme}`}
      title={`Theme: ${theme}`}
      onClick={() => setTheme(next)}
    >
      <Icon />
    </Button>
  );
}

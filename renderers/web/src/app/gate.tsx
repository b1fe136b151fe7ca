// What shows in place of the workspace: connecting, no harness, or a harness that wants a token.

import { KeyRoundIcon, UnplugIcon } from "lucide-react";
import { type SubmitEvent, useId, useState } from "react";
import { Notice } from "@/components/notice";
import { Button, buttonVariants } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
import { Spinner } from "@/components/ui/spinner";
import type { Connection } from "./connection";
import { hrefWith } from "./route";

export function Gate({ connection }: { connection: Connection }) {
  const { failure, server, retry } = connection;
  return (
    <main className="flex min-h-0 flex-1 overflow-y-auto">
      {!failure ? (
        <p role="status" className="m-auto flex items-center gap-2 text-muted-foreground">
          <Spinner className="size-4" /> Connecting…
        </p>
      ) : failure.kind === "unauthorized" ? (
        <TokenForm {...connection} />
      ) : (
        <Notice icon={UnplugIcon} title="No harness here">
          <p role="alert">
            {server}
            <br />
            {failure.message}
          </p>
          <p>
            Start one with <code>tiny-harness serve</code> and enter its address above.
            {!server.startsWith(`${location.origin}/`) && (
              <>
                {" "}
                Its <code>cors_origins</code> must list <code>{location.origin}</code>.
              </>
            )}
          </p>
          <div className="mt-2 flex gap-2 text-foreground">
            <a
              className={buttonVariants()}
              href={hrefWith({ fixture: "controls", server: undefined, task: undefined })}
            >
              Try the demo
            </a>
            <Button variant="outline" onClick={retry}>
              Try again
            </Button>
          </div>
        </Notice>
      )}
    </main>
  );
}

function TokenForm({ server, hasToken, setToken, failure }: Connection) {
  const id = useId();
  const [text, setText] = useState("");
  const token = text.trim().replace(/^Bearer\s+/i, "");
  const isMalformed = /[^!-~]/.test(token);
  const problem = isMalformed
    ? "A token has only ASCII characters and no spaces."
    : hasToken && failure?.message;
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (token && !isMalformed) setToken(token);
  }
  return (
    <Notice icon={KeyRoundIcon} title="This harness needs a token">
      <p>It is kept in this tab, and sent only to {new URL(server).origin}.</p>
      <form className="mt-2 flex w-full flex-col gap-2 text-left text-foreground" onSubmit={submit}>
        <label htmlFor={id} className="text-[13px] font-medium">
          Token
        </label>
        <Input
          id={id}
          type="password"
          autoComplete="off"
          autoFocus
          required
          aria-invalid={Boolean(problem)}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        {problem && (
          <p role="alert" className="text-[13px] text-destructive">
            {problem}
          </p>
        )}
        <Button type="submit" className="mt-1">
          Connect
        </Button>
      </form>
      <p className="text-xs">
        An operator makes one with <code>tiny-harness token create</code>.
      </p>
    </Notice>
  );
}

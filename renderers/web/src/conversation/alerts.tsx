// What has gone wrong with the connection or the last request, right above the composer.

import { CircleAlertIcon, WifiOffIcon } from "lucide-react";
import { useSession, useSessionState } from "@/app/session-context";
import type { Failure } from "@/client/failure";
import { Button } from "@/components/ui/button";
import { useStore } from "@/lib/store";

const LINE =
  "flex min-h-10 items-center gap-2.5 rounded-xl border py-1 pr-1 pl-3.5 text-[13px] [&>svg]:size-4 [&>svg]:shrink-0";

export function Alerts() {
  const session = useSession();
  const lost = useStore(session.feed.failure, (failure) => failure);
  const failure = useSessionState((state) => state.failure);
  const canRetry = useSessionState(({ unsent, draft }) => unsent?.text === draft.trim());
  return (
    <>
      {lost && (
        <div role="alert" className={`${LINE} bg-muted`}>
          <WifiOffIcon className="text-muted-foreground" />
          <p className="min-w-0 grow">
            {lost.kind === "unreachable" ? "Connection lost." : explain(lost)}{" "}
            {lost.isPassing && "Reconnecting…"}
          </p>
          <Button variant="ghost" size="sm" onClick={() => session.feed.open()}>
            Reconnect now
          </Button>
        </div>
      )}
      {failure && (
        <div role="alert" className={`${LINE} border-destructive/25 bg-destructive/5`}>
          <CircleAlertIcon className="text-destructive" />
          <p className="min-w-0 grow py-1 wrap-anywhere">
            {canRetry && "Not sent. "}
            {explain(failure)}
          </p>
          {canRetry && (
            <Button variant="outline" size="sm" onClick={() => session.submitDraft()}>
              Retry
            </Button>
          )}
        </div>
      )}
    </>
  );
}

export function explain({ message, retryAfterMs }: Failure): string {
  const sentence = message.charAt(0).toUpperCase() + message.slice(1).replace(/[^.!?]$/, "$&.");
  if (retryAfterMs === 0 || /try again/i.test(message)) return sentence;
  const seconds = Math.ceil(retryAfterMs / 1000);
  const unit = seconds > 5400 ? "hour" : seconds > 90 ? "minute" : "second";
  const count = Math.ceil(seconds / { hour: 3600, minute: 60, second: 1 }[unit]);
  return `${sentence} Try again ${new Intl.RelativeTimeFormat("en").format(count, unit)}.`;
}

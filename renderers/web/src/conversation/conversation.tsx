// The middle column: the transcript, or what stands in for it, above the composer.

import { SearchXIcon } from "lucide-react";
import { useSession, useSessionState, useTask } from "@/app/session-context";
import { TaskLink } from "@/app/task-link";
import { Notice } from "@/components/notice";
import { buttonVariants } from "@/components/ui/button";
import { Spinner } from "@/components/ui/spinner";
import { useStore } from "@/lib/store";
import { Alerts } from "./alerts";
import { Composer } from "./composer";
import { Transcript } from "./transcript";
import { Welcome } from "./welcome";

export function Conversation() {
  const id = useTask((task) => task.id);
  const isLoaded = useTask((task) => task.state !== undefined || task.entries.length > 0);
  const isSending = useSessionState((state) => state.sending.length > 0);
  const isGone = useStore(useSession().feed.failure, (failure) => failure?.kind === "not-found");
  if (isGone) {
    return (
      <Notice icon={SearchXIcon} title="No such task">
        <p>It does not exist on this harness, or you are not one of its participants.</p>
        <TaskLink className={buttonVariants({ className: "mt-2" })}>Start a new task</TaskLink>
      </Notice>
    );
  }
  return (
    <>
      {isLoaded || isSending ? (
        <Transcript />
      ) : id ? (
        <p className="m-auto flex items-center gap-2 text-muted-foreground">
          <Spinner className="size-4" /> Opening the task…
        </p>
      ) : (
        <Welcome />
      )}
      <div className="mx-auto flex w-full max-w-3xl shrink-0 flex-col gap-2 px-3 pb-3 sm:px-5 sm:pb-4">
        <Alerts />
        <Composer />
      </div>
    </>
  );
}

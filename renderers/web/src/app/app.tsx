// The page: a header, and under it the workspace or whatever keeps it from opening.

import { useStore } from "@/lib/store";
import { useConnection } from "./connection";
import { Gate } from "./gate";
import { Header } from "./header";
import { route, serverOf } from "./route";
import { Workspace } from "./workspace";

export function App({ fetch }: { fetch: typeof window.fetch }) {
  const current = useStore(route, (value) => value);
  const connection = useConnection(serverOf(current), current.participant, fetch);
  return (
    <div className="flex h-dvh flex-col">
      <Header connection={connection} isFixture={current.fixture === "controls"} />
      {connection.harness ? (
        <Workspace harness={connection.harness} route={current} />
      ) : (
        <Gate connection={connection} />
      )}
    </div>
  );
}

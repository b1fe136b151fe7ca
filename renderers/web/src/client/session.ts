// What a person does in one task: their draft, their sends, their presses, Complete and Cancel.

import type { A2uiClientAction } from "@a2ui/web_core/v0_9";
import { z } from "zod";
import { SurfaceHost } from "@/cards/host";
import { perTab } from "@/lib/storage";
import { Store } from "@/lib/store";
import { equal, type JsonObject } from "@/model/json";
import { A2UI, CONFIRMATION_PREFIX, CONTROL } from "@/model/names";
import type { Surface } from "@/model/surface";
import { entryOf, isTerminal, messageKey, surfaceKey } from "@/model/view";
import { backoff, pause } from "./backoff";
import { type Failure, failureOf } from "./failure";
import { Feed } from "./feed";
import type { Harness, Outgoing } from "./harness";

const SEND_ATTEMPTS = 3;

const Typed = z.object({ messageId: z.string(), text: z.string() });
type Typed = z.infer<typeof Typed>;

interface Press {
  readonly messageId: string;
  readonly action: A2uiClientAction;
  /** Absent while the press is on its way. */
  readonly failure?: Failure;
}

export interface SessionState {
  readonly draft: string;
  /** Messages on their way, which the transcript does not hold yet. */
  readonly sending: readonly Typed[];
  /** A message that may or may not have arrived. Sending the same text again reuses its id. */
  readonly unsent?: Typed;
  /** The latest unanswered press on each surface. */
  readonly presses: ReadonlyMap<string, Press>;
  readonly ending?: "complete" | "cancel";
  readonly failure?: Failure;
}

export class Session {
  readonly feed: Feed;
  readonly state: Store<SessionState>;
  readonly #hosts = new Map<string, SurfaceHost>();
  /** Sends go one by one, so that the first creates the task and the rest join it in order. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly harness: Harness,
    id?: string,
  ) {
    this.feed = new Feed(harness, id);
    const saved = perTab.get(this.#slot("draft")) ?? "";
    const unsent = Typed.safeParse(JSON.parse(perTab.get(this.#slot("unsent")) ?? "null")).data;
    // A message that was on its way when the page went away is not in the saved draft.
    const draft = unsent && !saved.includes(unsent.text) ? together(unsent.text, saved) : saved;
    this.state = new Store<SessionState>({ draft, unsent, sending: [], presses: new Map() });
    this.feed.view.subscribe(() => this.#forgetUnsentIfArrived());
  }

  setDraft(draft: string) {
    perTab.set(this.#slot("draft"), draft);
    // Once edited away, a message that failed is not brought back by a reload.
    const { unsent } = this.state.value;
    if (unsent && !draft.includes(unsent.text)) perTab.set(this.#slot("unsent"), undefined);
    this.state.patch({ draft });
    this.state.publish();
  }

  /** Moves the draft of a task that has ended to the next new task. */
  handDraftOn() {
    const { draft } = this.state.value;
    if (!draft) return;
    perTab.set(this.#slot("draft", ""), draft);
    this.setDraft("");
  }

  submitDraft() {
    const text = this.state.value.draft.trim();
    if (!text) return;
    this.setDraft("");
    void this.say(text);
  }

  /** Sends text. If that fails, the text is put back in the draft. */
  async say(text: string) {
    const { unsent, sending } = this.state.value;
    const typed = unsent?.text === text ? unsent : { messageId: newId(), text };
    const task = this.feed.view.value.id ?? "";
    perTab.set(this.#slot("unsent"), JSON.stringify(typed));
    this.state.patch({ sending: [...sending, typed], unsent: undefined, failure: undefined });
    const failure = await this.#deliver({ messageId: typed.messageId, parts: [{ text }] });
    this.state.patch({ sending: this.state.value.sending.filter((other) => other !== typed) });
    // A first message makes the task, and whatever has been typed since then belongs to that.
    for (const name of ["unsent", "draft"]) perTab.set(this.#slot(name, task), undefined);
    const { draft } = this.state.value;
    if (failure) {
      this.#setUnsent(typed);
      this.state.patch({ failure });
    }
    this.setDraft(failure ? together(text, draft) : draft);
  }

  complete() {
    const part = { mediaType: CONTROL, data: { kind: "control", action: "complete" } };
    return this.#end("complete", () => this.#deliver({ messageId: newId(), parts: [part] }));
  }

  cancel() {
    const { id = "" } = this.feed.view.value;
    return this.#end("cancel", () =>
      this.harness.cancel(id).then((task) => void this.feed.finish(task), failureOf),
    );
  }

  isConfirmation({ id }: Surface) {
    return this.harness.agent.isOurs && id.startsWith(CONFIRMATION_PREFIX);
  }

  /** A surface's live state. It outlasts its row, and so does the text typed into it. */
  host(surface: Surface): SurfaceHost {
    let host = this.#hosts.get(surface.id);
    if (host?.catalogId !== surface.catalogId) {
      host = new SurfaceHost(surface, {
        isConfirmation: this.isConfirmation(surface),
        onAction: (action, dataModel) => void this.#press(action, dataModel),
        onError: (error) => this.#report(error),
      });
      this.#hosts.set(surface.id, host);
    }
    return host;
  }

  releaseIfDeleted(surfaceId: string) {
    if (!entryOf(this.feed.view.value, surfaceKey(surfaceId))) this.#hosts.delete(surfaceId);
  }

  async #press(action: A2uiClientAction, dataModel: unknown) {
    const { surfaceId } = action;
    const last = this.state.value.presses.get(surfaceId);
    if ((last && !last.failure) || isTerminal(this.feed.view.value.state)) return;
    const isRetry = last && equal({ ...last.action, timestamp: "" }, { ...action, timestamp: "" });
    const press = isRetry ? { ...last, failure: undefined } : { messageId: newId(), action };
    this.#setPress(surfaceId, press);
    const surfaces = { [surfaceId]: dataModel };
    const failure = await this.#deliver({
      messageId: press.messageId,
      parts: [this.#a2uiPart({ action: press.action })],
      metadata: dataModel ? { a2uiClientDataModel: { version: "v0.9", surfaces } } : undefined,
    });
    this.#setPress(surfaceId, failure && { ...press, failure });
  }

  #report(error: JsonObject) {
    const task = this.feed.view.value;
    if (!task.id || isTerminal(task.state)) return;
    // The page already shows the problem, so a report that is lost costs the person nothing.
    this.harness
      .notify(task, { messageId: newId(), parts: [this.#a2uiPart({ error })] })
      .catch(() => {});
  }

  #deliver(message: Outgoing): Promise<Failure | undefined> {
    const attempts = async () => {
      for (let failures = 1; ; failures++) {
        const failure = await this.feed.send(message).then(() => undefined, failureOf);
        const mayRepeat = this.harness.agent.isOurs && failures < SEND_ATTEMPTS;
        if (failure?.kind !== "unreachable" || !mayRepeat) return failure;
        await pause(backoff(failures));
      }
    };
    const delivery = this.#queue.then(attempts);
    this.#queue = delivery;
    return delivery;
  }

  async #end(ending: "complete" | "cancel", request: () => Promise<Failure | undefined>) {
    if (this.state.value.ending) return;
    this.state.patch({ ending, failure: undefined });
    const failure = await request();
    this.state.patch({ failure, ending: undefined });
  }

  /** A send can fail after the server has stored it. The transcript then tells the truth. */
  #forgetUnsentIfArrived() {
    const { unsent, draft } = this.state.value;
    if (!unsent || !entryOf(this.feed.view.value, messageKey(unsent.messageId))) return;
    this.#setUnsent(undefined);
    this.state.patch({ failure: undefined });
    if (draft === unsent.text) this.setDraft("");
  }

  #setUnsent(unsent: Typed | undefined) {
    perTab.set(this.#slot("unsent"), unsent && JSON.stringify(unsent));
    this.state.patch({ unsent });
  }

  #setPress(surfaceId: string, press: Press | undefined) {
    const presses = new Map(this.state.value.presses);
    if (press) presses.set(surfaceId, press);
    else presses.delete(surfaceId);
    this.state.patch({ presses });
  }

  #a2uiPart(body: JsonObject): JsonObject {
    const message = { version: "v0.9", ...body };
    const data = this.harness.agent.takesLoneA2ui ? message : [message];
    return { mediaType: A2UI, metadata: { mimeType: A2UI }, data };
  }

  #slot(name: string, task = this.feed.view.value.id ?? "") {
    return `${name}:${this.harness.server}:${task}`;
  }
}

const together = (first: string, second: string) => (second ? `${first}\n\n${second}` : first);

/** `crypto.randomUUID` is missing on a page that is served over plain HTTP. */
function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

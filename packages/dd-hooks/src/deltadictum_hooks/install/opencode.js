// Written by `deltadictum install`, which overwrites changes.
// It passes OpenCode's hooks to DD's hook command, and DD's answers to the model.
import { spawnSync } from "node:child_process";

const SETTINGS = {};
// These are never held, and text has a place only after a call, so one hook serves them.
const LOOKING = new Set(["read", "grep", "glob"]);

// OpenCode loads nothing from a file that exports anything but functions.
export const DeltaDictum = async ({ client, directory }) => {
  const sessions = new Map();
  const self = Symbol();
  // The project's copy and the user's may both be loaded: the last one serves.
  const serving = (globalThis.deltadictumPlugins ??= new Map()).set(directory, self);

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { id, pending: new Map() });
    return sessions.get(id);
  }

  async function rootOf(id) {
    const state = session(id);
    if (!state.root) {
      // A resumed session was created before this plugin could hear of it.
      state.info ??= await guarded(async () => (await client.session.get({ path: { id } })).data)();
      state.root = state.info?.parentID ? await rootOf(state.info.parentID) : id;
    }
    return state.root;
  }

  // It blocks, because OpenCode waits for no event handler and would end the turn meanwhile.
  function ask(state, payload, event = "Other") {
    const { command, timeout } = SETTINGS.hooks[event][0].hooks[0];
    const start = ([program, ...words]) =>
      spawnSync(program, words, {
        input: JSON.stringify({ ...payload, cwd: directory, root: state.root }),
        cwd: directory,
        encoding: "utf8",
        timeout: timeout * 1000,
        windowsHide: true,
      });
    let done = SETTINGS.direct && start(SETTINGS.direct);
    const isOver = done?.status === 0 || done?.error?.code === "ETIMEDOUT";
    if (!isOver) done = start([...SETTINGS.shell, command]);
    const { systemMessage, hookSpecificOutput: said } = JSON.parse(done.stdout || "{}");
    if (systemMessage) {
      client.tui?.showToast({ body: { message: systemMessage, variant: "info" } }).catch(() => {});
    }
    return { text: said?.additionalContext, denial: said?.permissionDecisionReason };
  }

  // Without its agent, a session in `plan` would be switched to `build` and allowed to edit.
  async function say(state, text) {
    if (!text || !state.message) return;
    const { agent, model, variant = model?.variant, system, format } = state.message;
    const parts = [{ type: "text", text, synthetic: true }];
    const body = { agent, model, variant, system, format, parts, noReply: true };
    await client.session.prompt({ path: { id: state.id }, body });
  }

  function withPending(state, call, text) {
    const early = state.pending.get(call);
    state.pending.delete(call);
    return [early, text].filter(Boolean).join("\n");
  }

  async function atPrompt(input, output) {
    const state = session(input.sessionID);
    state.message = output.message;
    if (output.parts.every((part) => part.synthetic)) return; // No person began a turn.
    state.again = state.compacting = state.calledTools = false;
    if ((await rootOf(state.id)) === state.id && !state.started) {
      state.started = true;
      // Sent from here, since a resumed session has no such event.
      const event = { type: "session.created", properties: { sessionID: state.id } };
      ask(state, { hook: "event", input: { event } }, "SessionStart");
    }
    const parts = output.parts.map(({ type, text, synthetic }) => ({ type, text, synthetic }));
    const { text } = ask(state, { hook: "chat.message", input, output: { parts } });
    const last = output.parts.at(-1).id;
    // A part that lacks one of its three ids would kill the prompt.
    const ids = { id: `${last}dd`, sessionID: state.id, messageID: output.message.id };
    if (text && last) output.parts.push({ ...ids, type: "text", text, synthetic: true });
  }

  async function beforeCall(input, output) {
    const state = session(input.sessionID);
    state.calledTools = true;
    await rootOf(state.id);
    const payload = { hook: "tool.execute.before", input, output };
    const { text, denial } = LOOKING.has(input.tool) ? {} : ask(state, payload);
    if (!denial) state.pending.set(input.callID, text); // Only `after` has a place for text.
    return denial;
  }

  function afterCall(input, output) {
    const state = session(input.sessionID);
    const result = { output: output.output, metadata: { exit: output.metadata?.exit } };
    const alone = LOOKING.has(input.tool);
    const { text } = ask(state, { hook: "tool.execute.after", input, output: result, alone });
    const said = withPending(state, input.callID, text);
    if (!said) return;
    if (typeof output.output !== "string") return say(state, said);
    output.output += `\n\n${said}`;
  }

  function atEvent(input) {
    const { type, properties } = input.event;
    if (type === "session.created") session(properties.info.id).info = properties.info;
    const state = sessions.get(properties?.sessionID);
    const part = type === "message.part.updated" ? properties.part : {};
    if (!state) return;
    if (type === "session.deleted") sessions.delete(state.id);
    if (type === "session.compacted") {
      state.compacting = false;
      ask(state, { hook: "event", input });
    }
    if (part.type === "text" && !part.synthetic) state.reply = part.text;
    if (part.state?.status === "error" && state.pending.has(part.callID)) {
      // A tool that throws gets no `after`.
      const { text } = ask(state, { hook: "event", input, alone: LOOKING.has(part.tool) });
      return say(state, withPending(state, part.callID, text));
    }
    if (part.type === "step-finish") return afterStep(state, part, input);
  }

  // By `session.idle`, a plain `opencode run` has begun to shut down.
  function afterStep(state, part, input) {
    const goesOn = part.reason !== "stop" || state.compacting || state.calledTools;
    state.calledTools = false;
    if (goesOn) return;
    const { text } = ask(state, { hook: "event", input, again: state.again, reply: state.reply });
    state.again ||= Boolean(text);
    return say(state, text);
  }

  // An error that escaped would stop the call, or take the place of its result.
  function guarded(handler) {
    return async (...given) => {
      try {
        if (serving.get(directory) === self) return await handler(...given);
      } catch (error) {
        const body = { service: "deltadictum", level: "error", message: String(error) };
        client.app?.log({ body }).catch(() => {});
      }
    };
  }

  return {
    "chat.message": guarded(atPrompt),
    "tool.execute.before": async (input, output) => {
      const denial = await guarded(beforeCall)(input, output);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": guarded(afterCall),
    "experimental.session.compacting": guarded(({ sessionID }) => {
      session(sessionID).compacting = true; // The summary ends like a turn.
    }),
    event: guarded(atEvent),
  };
};

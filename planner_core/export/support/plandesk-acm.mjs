// Gives ACM what a Plandesk flow needs: bindings, guards, loops, policies, and branches that meet again.
//
//   const framework = ACMFramework.create({ capabilityRegistry: withPlandesk(registry), ... });
//   const { execution } = await framework.execute({ goal, context, existingPlan });
//
// ACM skips all that follows a skipped task and stops at the first error, so every task "completes" here, and its
// output says what became of the step. Those outputs are the whole state of a run, so ACM's checkpoints resume it.

import { UNKNOWN, evaluate, misfit, truth, wrong } from "./plandesk-terms.mjs";
import { Wrong, toPlain, toValue } from "./plandesk-values.mjs";

const FORMAT = 1;

/** A run in which a step failed, or none ran. */
export class FlowError extends Error {
  constructor(run) {
    const reasons = run.steps.filter((step) => step.status === "failed").map((step) => ` \`${step.id}\`: ${step.reason}`);
    super(`The flow ${run.flow} ${run.status === "failed" ? "failed" : "ran no step"}.${reasons.join("")}`);
    this.run = run;
  }
}

/** `registry`, able to run exported flows as well as its other plans. Only an idempotent step gets more `attempts`. */
export function withPlandesk(registry, { attempts = 1 } = {}) {
  const own = new Map([
    ["plandesk.start", { execute: async (ctx, input) => start(registry, ctx, input) }],
    ["plandesk.finish", { execute: async (ctx, input) => finish(ctx, input) }],
  ]);
  return {
    list: () => registry.list(),
    has: (name) => own.has(name) || registry.has(name),
    inputSchema: (name) => registry.inputSchema(name),
    outputSchema: (name) => registry.outputSchema(name),
    resolve: (name) => own.get(name) ?? wrapped(registry.resolve(name), attempts),
  };
}

function wrapped(task, attempts) {
  if (!task) return task;
  const overrides = {
    execute: async (ctx, input) => (input?.plandesk ? new Step(input.plandesk, ctx).run(task, attempts) : task.execute(ctx, input)),
    policyInput: (ctx, input) => (input?.plandesk ? new Step(input.plandesk, ctx).policyInput(task) : task.policyInput?.(ctx, input)),
  };
  return Object.assign(Object.create(task), overrides);
}

function start(registry, ctx, { format, flow, revision, capabilities }) {
  if (format !== FORMAT) throw new Error(`The flow ${flow} was exported for another version of plandesk-acm.mjs.`);
  const missing = capabilities.filter((name) => !registry.resolve(name));
  if (missing.length) throw new Error(`The flow ${flow} needs capabilities that the registry lacks: ${missing.join(", ")}.`);
  toValue(ctx.context.facts);
  return { flow, revision };
}

function finish(ctx, { steps: ids }) {
  const steps = ids.map((id) => ({ id, ...stateOf(ctx, id) }));
  const some = (status) => steps.some((step) => step.status === status);
  const status = some("failed") ? "failed" : some("ran") ? "succeeded" : "nothing ran";
  const run = { ...ctx.outputs["plandesk.start"], status, steps };
  if (status !== "succeeded") throw new FlowError(run);
  return run;
}

function stateOf(ctx, step) {
  if (Object.hasOwn(ctx.outputs, step)) return ctx.outputs[step];
  throw new Error(`ACM did not reach \`${step}\`. Run the whole plan, on the ACM engine.`);
}

/** What `work` gives, or what `otherwise` makes of the reason why a value was wrong or missing. */
function unlessWrong(work, otherwise) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Wrong) return otherwise(error.message);
    throw error;
  }
}

const failed = (reason) => ({ status: "failed", reason });
const skipped = (reason) => ({ status: "skipped", reason });

class Step {
  #turns = new Map();

  constructor({ id, idempotent, parts }, ctx) {
    Object.assign(this, { id, idempotent, parts, ctx, context: toValue(ctx.context.facts) });
  }

  /** The arguments of each of its parts of one name. */
  all(name) {
    return this.parts.filter((part) => part[0] === name).map((part) => part.slice(1));
  }

  the(name) {
    return this.all(name)[0] ?? [];
  }

  /** The turns of an earlier step, with what each one that ran was given and gave. */
  turnsOf(step) {
    const read = (turn) => ({ ...turn, input: toValue(turn.input), output: toValue(turn.output) });
    if (!this.#turns.has(step)) this.#turns.set(step, stateOf(this.ctx, step).turns?.map(read));
    return this.#turns.get(step);
  }

  /** A turn for the step, or for each item of its loop. Where it gets none, its state. */
  decide() {
    const stopped = this.the("waitsFor").find((step) => ["failed", "blocked"].includes(stateOf(this.ctx, step).status));
    if (stopped !== undefined) return { status: "blocked", reason: `It waits for \`${stopped}\`, which did not finish.` };
    const [over] = this.the("forEach");
    if (!over) return { turns: [new Scope(this).turn()] };
    return unlessWrong(() => {
      const items = evaluate(new Scope(this), over);
      if (items === UNKNOWN) return skipped("Its list comes from a step that was skipped.");
      if (!Array.isArray(items)) throw wrong(over, items, "a list");
      return { turns: items.map((item, index) => new Scope(this, index, item).turn()) };
    }, failed);
  }

  async run(task, attempts) {
    const state = this.decide();
    if (!state.turns) return state;
    for (const turn of state.turns) {
      for (let left = this.idempotent ? attempts : 1; turn.status === "ready"; left--) {
        try {
          const output = await task.execute(this.ctx, structuredClone(turn.input));
          const unreadable = (why) => failed(`Its output cannot be read. ${why}`);
          Object.assign(turn, unlessWrong(() => ({ status: "ran", output: toPlain(toValue(output)) }), unreadable));
        } catch (error) {
          if (!(left > 1)) Object.assign(turn, failed(String(error?.message ?? error)));
        }
      }
    }
    const telling = ["failed", "ran", "skipped"].map((status) => state.turns.find((turn) => turn.status === status));
    const { status, reason } = telling.find(Boolean) ?? skipped("Its list is empty.");
    return { status, reason, ...state };
  }

  /** What the host's own policy engine is shown, which ACM asks once for each task. */
  policyInput(task) {
    const calls = (this.decide().turns ?? []).filter((turn) => turn.status === "ready");
    if (!calls.length) return { skipped: true };
    if (calls.length > 1 && task.policyInput) {
      throw new Error(`\`${this.id}\` makes several calls, and ACM's policy engine can judge only one for each task.`);
    }
    return task.policyInput?.(this.ctx, calls[0].input);
  }
}

/** What one step sees, for one item if it loops. */
class Scope {
  constructor(step, index, item) {
    Object.assign(this, { step, index, item, context: step.context });
  }

  turn() {
    const [guard] = this.step.the("when");
    this.denial = this.#denial();
    const turn = unlessWrong(() => {
      const held = guard ? truth(this, guard) : true;
      if (held !== true) return skipped(held === false ? "Its condition is false." : "Its condition reads a skipped step.");
      const inputs = this.#inputs();
      if (inputs === UNKNOWN) return skipped("An input needs the output of a skipped step.");
      if (this.denial) return failed(`The policy “${this.denial[0]}” does not allow it.`);
      return { status: "ready", input: toPlain(inputs) };
    }, failed);
    return { ...turn, allowed: !this.denial };
  }

  ran(step) {
    return (this.#turns(step) ?? []).filter((turn) => turn.status === "ran");
  }

  allowed(step) {
    return step === this.step.id ? !this.denial : (this.#turns(step)?.every((turn) => turn.allowed) ?? false);
  }

  #turns(step) {
    const paired = this.index !== undefined && this.step.the("sameList").includes(step);
    return paired ? this.step.turnsOf(step)?.slice(this.index, this.index + 1) : this.step.turnsOf(step);
  }

  #inputs() {
    if (this.step.the("needs").some((step) => !this.ran(step).length)) return UNKNOWN;
    const inputs = new Map();
    for (const [name, term] of this.step.all("input")) {
      if (inputs.set(name, evaluate(this, term)).get(name) === UNKNOWN) return UNKNOWN;
    }
    const why = misfit(inputs, ...this.step.the("takes"));
    if (why) throw new Wrong(`The call ${why}.`);
    return inputs;
  }

  /** The first policy that does not allow this call. Only true allows. */
  #denial() {
    return this.step.all("policy").find(([, rule, ...earlier]) => {
      const given = unlessWrong(() => this.#inputs(), () => UNKNOWN);
      const holds = (calls) => unlessWrong(() => truth({ context: this.context, given, calls }, rule) === true, () => false);
      return given === UNKNOWN || !this.#choices(earlier).some(holds);
    });
  }

  /** Each way to take one earlier call of each capability that a policy names. */
  #choices(earlier) {
    const calls = new Map();
    for (const [, capability, step, ...names] of earlier) {
      for (const { input, output } of this.ran(step)) {
        const values = new Map([...(output instanceof Map ? output : []), ...names.map((name) => [name, input.get(name)])]);
        calls.set(capability, [...(calls.get(capability) ?? []), values]);
      }
    }
    return [...calls].reduce(
      (choices, [capability, each]) => choices.flatMap((chosen) => each.map((call) => new Map(chosen).set(capability, call))),
      [new Map()],
    );
  }
}

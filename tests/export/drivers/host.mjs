// An application that uses ACM, round the manual's example. It prints how each use ended, and what was called.

const { ACMFramework } = await import(process.env.ACM_FRAMEWORK);
const output = { total: 20, latestChargeId: "ch_1", customerEmail: "a@example.com", refundId: "re_1" };
const toolRegistry = { get() {}, list: () => [] };
let calls = [], failures = [];
console.log = () => {};

const registry = {
  resolve: (name) => ({
    policyInput: (ctx, input) => input,
    async execute() {
      calls.push(name);
      if (failures[0] === name) throw new Error(failures.shift() && "Down.");
      return output;
    },
  }),
};

// The example.

const seen = { example: [run.revision, ...calls] };
const nucleus = { call: async () => ({ toolCalls: [] }), llmConfig: {} };

async function attempt(name, options, request) {
  const host = ACMFramework.create({ capabilityRegistry: withPlandesk(registry), toolRegistry, nucleus, ...options });
  const end = await host.execute({ goal: name, context, existingPlan, ...request }).then(() => "done", (error) => error.message);
  seen[name] = [end, ...calls];
}

function afresh(...how) {
  calls = [];
  return attempt(...how);
}

await afresh("no wrapper", { capabilityRegistry: { resolve: (name) => !name.includes(".") && registry.resolve(name) } });
await afresh("missing capability", { capabilityRegistry: withPlandesk({ resolve: (name) => name !== "send_email" && registry.resolve(name) }) });
await afresh("another plan", {}, { existingPlan: { plan: { tasks: [{ id: "a", capability: "send_email", input: {} }], edges: [] } } });
failures = ["lookup_order", "refund_charge"];
await afresh("retried", { capabilityRegistry: withPlandesk(registry, { attempts: 3 }) });
await afresh("host's policy", { policyEngine: { evaluate: async (stage, { chargeId }) => ({ allow: !chargeId, reason: chargeId }) } });

let last;
const checkpointStore = { put: async (id, checkpoint) => (last = JSON.stringify(checkpoint)), get: async () => JSON.parse(last) };
await afresh("resumed", { policyEngine: { evaluate: async (stage, { taskId }) => ({ allow: taskId !== "mail" }) } }, { checkpointStore });
await attempt("resumed", {}, { checkpointStore, resumeFrom: "last" });
process.stdout.write(JSON.stringify(seen));

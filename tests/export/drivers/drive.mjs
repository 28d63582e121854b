// Runs the jobs in jobs.json through the exported wrapper, and prints what was called.
// $ACM_FRAMEWORK names ACM's module. Without it, the plan's tasks are run in their listed order.

import { readFileSync } from "node:fs";
import { FlowError, withPlandesk } from "./plandesk-acm.mjs";

const acm = process.env.ACM_FRAMEWORK && (await import(process.env.ACM_FRAMEWORK));

async function execute(capabilityRegistry, existingPlan, context, emit) {
  if (acm) {
    const nucleus = { call: async () => ({ toolCalls: [] }), llmConfig: { provider: "none", model: "none" } };
    const framework = acm.ACMFramework.create({ capabilityRegistry, toolRegistry: { get() {}, list: () => [] }, nucleus });
    const { execution } = await framework.execute({ goal: "A test", context, existingPlan, stream: { emit } });
    return execution.outputsByTask["plandesk.finish"].output;
  }
  const ctx = { context, outputs: {} };
  for (const { id, capabilityRef, input } of existingPlan.plan.tasks) {
    emit("task", { taskId: id });
    ctx.outputs[id] = await capabilityRegistry.resolve(capabilityRef).execute(ctx, input);
  }
  return ctx.outputs["plandesk.finish"];
}

for (const { flow, context, answers } of JSON.parse(readFileSync("jobs.json"))) {
  const calls = [];
  let step;
  const task = (capability) => ({
    async execute(ctx, input) {
      calls.push([step, capability, input]);
      const [answer] = answers.splice(answers.findIndex((one) => one.step === step), 1);
      if (answer.fails) throw new Error("It was made to fail.");
      return answer.output;
    },
  });
  const emit = (source, { taskId }) => (step = taskId ?? step);
  const run = await execute(withPlandesk({ resolve: task }), JSON.parse(readFileSync(flow)), { facts: context }, emit).catch((error) => {
    if (error instanceof FlowError) return error.run;
    throw error;
  });
  const by = (key) => Object.fromEntries(run.steps.map((one) => [one.id, one[key] ?? ""]));
  console.log(JSON.stringify({ status: run.status, steps: by("status"), reasons: by("reason"), calls }));
}

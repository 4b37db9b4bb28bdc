// The main step: it creates the environment, and tells the later steps how to reach it.
import { randomBytes } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { input, saveState, setOutput, step, switchedOn } from "./runner.mjs";
import { zonedeck } from "./zonedeck.mjs";

// The jobs of a matrix share the run, the attempt and the job's ID, so only chance tells them apart.
function uniqueName() {
  return [input("name") || "ci", process.env.GITHUB_RUN_NUMBER, randomBytes(4).toString("hex")].join("-");
}

function flags() {
  if (input("ttl") === "") {
    throw new Error("the input ttl is empty; give one such as 2h, so that the machines end even if the runner dies");
  }
  const named = ["file", "type", "region", "ttl", "key"].filter(input).map((name) => `--${name}=${input(name)}`);
  const more = input("args").split("\n").map((line) => line.trim()).filter(Boolean);
  return [...named, `--provision=${switchedOn("provision")}`, ...more];
}

// identityFile undoes the quoting of an ssh config.
function identityFile(config) {
  const quoted = config.match(/^ *IdentityFile "(.*)"$/m)?.[1] ?? "";
  return quoted.replace(/\\(.)|%(%)/g, "$1$2");
}

await step(async () => {
  const name = uniqueName();
  const given = flags();
  // The post step must know the name however the create ends. Ours come last, so that args cannot replace them.
  saveState("name", name);
  const environment = JSON.parse(await zonedeck("create", ...given, `--name=${name}`, "--yes", "--output=json"));
  saveState("created", "true");

  const folder = mkdtempSync(join(process.env.RUNNER_TEMP, "zonedeck-"));
  saveState("folder", folder);
  const keep = (file, text) => {
    writeFileSync(join(folder, file), text, { mode: 0o600 });
    return join(folder, file);
  };
  const { nodes, kubernetes } = environment;
  setOutput("name", name);
  setOutput("address", nodes.find((node) => node.publicIp)?.publicIp ?? nodes[0]?.privateIp ?? "");
  setOutput("kubeconfig", kubernetes ? keep("kubeconfig", await zonedeck("kubeconfig", "--", name)) : "");
  const config = await zonedeck("export", "--format=ssh-config", "--", name);
  setOutput("ssh-config", keep("ssh_config", config));
  setOutput("key", identityFile(config));
});

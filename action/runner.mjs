// What the two steps need of GitHub's runner: inputs, outputs, state and the log.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

export function input(name) {
  return (process.env[`INPUT_${name.toUpperCase()}`] ?? "").trim();
}

export function switchedOn(name) {
  const value = input(name).toLowerCase();
  if (value !== "true" && value !== "false") {
    throw new Error(`the input ${name} is ${JSON.stringify(input(name))}; set it to true or false`);
  }
  return value === "true";
}

// No value can guess the delimiter, so none can end early and set another.
function append(file, name, value) {
  const delimiter = randomUUID();
  appendFileSync(file, `${name}<<${delimiter}\n${value}\n${delimiter}\n`);
}

export function setOutput(name, value) {
  append(process.env.GITHUB_OUTPUT, name, value);
}

// saveState keeps a value for the post step.
export function saveState(name, value) {
  append(process.env.GITHUB_STATE, name, value);
}

export function state(name) {
  return process.env[`STATE_${name}`] ?? "";
}

// step runs a step's work with workflow commands switched off, since its log quotes files and machines.
export async function step(work) {
  const token = randomUUID();
  console.log(`::stop-commands::${token}`);
  try {
    await work();
    console.log(`::${token}::`);
  } catch (error) {
    console.log(`::${token}::`);
    console.log(`::error::${error.message.replace(/[%\r\n]/g, encodeURIComponent)}`);
    process.exitCode = 1;
  }
}

// Runs zonedeck, with no shell between.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { input, switchedOn } from "./runner.mjs";

export class Exit extends Error {
  constructor(command, code) {
    super(`zonedeck ${command} ended with ${code}; the log above says why`);
    this.code = code;
  }
}

// zonedeck returns what a command prints on stdout.
export async function zonedeck(command, ...args) {
  const program = input("zonedeck");
  const world = switchedOn("demo") ? ["--demo"] : [];
  // Its stderr joins our stdout, so that the runner reads it after stop-commands.
  const child = spawn(program, [...world, command, ...args], { stdio: ["ignore", "pipe", process.stdout] });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));

  // A cancelled job signals only this process, and a create rolls back only if it hears of that.
  const signals = ["SIGINT", "SIGTERM"];
  const pass = (signal) => child.kill(signal);
  signals.forEach((signal) => process.on(signal, pass));
  const [code, signal] = await once(child, "close")
    .catch((error) => {
      throw new Error(`cannot run ${program} (${error.code}); install zonedeck in an earlier step`);
    })
    .finally(() => signals.forEach((signal) => process.off(signal, pass)));
  if (code !== 0) {
    throw new Exit(command, code ?? signal);
  }
  return output;
}

// The post step: it deletes whatever the main step made, however that or the job ended.
import { rmSync } from "node:fs";
import { state, step } from "./runner.mjs";
import { Exit, zonedeck } from "./zonedeck.mjs";

const unknownName = 2;

await step(async () => {
  if (state("folder") !== "") {
    rmSync(state("folder"), { recursive: true, force: true });
  }
  if (state("name") === "") {
    return;
  }
  try {
    console.log(await zonedeck("delete", "--yes", "--", state("name")));
  } catch (error) {
    const neverMade = error instanceof Exit && error.code === unknownName && state("created") === "";
    if (!neverMade) {
      throw error;
    }
    console.log("The create made nothing, so there is nothing to delete.");
  }
});

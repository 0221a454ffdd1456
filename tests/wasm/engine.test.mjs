// The host of crates/engine/examples/wasm.rs. tests/wasm/run builds that, and names it in ENGINE.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const engine = new WebAssembly.Module(readFileSync(process.env.ENGINE));
const model = readFileSync("models/default.safetensors");

function ask(use_case, request, moves = "3x3") {
  const question = Buffer.from(JSON.stringify({ use_case, request, moves }));
  const memory = () => Buffer.from(instance.exports.memory.buffer);
  let answer;

  const host = {
    milliseconds: () => performance.now(),
    read: (forQuestion, forModel) => question.copy(memory(), forQuestion) + model.copy(memory(), forModel),
    write: (start, length) => {
      answer = JSON.parse(memory().toString("utf8", start, start + length));
    },
  };
  const instance = new WebAssembly.Instance(engine, { host });
  instance.exports.ask(question.length, model.length);

  assert.equal(answer.error, undefined);
  return answer;
}

test("the page's opponent plays a move", () => {
  const [line, ...others] = ask("turn", { game: { start: "5x5", moves: [0] }, opponent: { level: 7 } });
  assert.ok(line > 0 && line < 60 && others.length === 0, `${line}`);
});

test("a search ends by the host's clock", () => {
  const { sims, seconds } = ask("analyse", { player: "mcts:time=300ms" }, "5x5");
  assert.ok(sims > 1 && seconds > 0.1, `${sims} in ${seconds}`);
});

test("whoever begins on 3x3 loses by three boxes", () => {
  assert.equal(ask("solve", { memory: "100MB" })[0].margin, -3);
});

test("the network beats a player of rules, also on a clock", () => {
  for (const player of ["net", "mcts:time=5ms"]) {
    const [match] = ask("arena", { players: [player, "easy"], board: "4x4", games: 6 });
    assert.ok(match.wins >= 5, JSON.stringify(match));
  }
});

test("a review finds the box that was left for the other player", () => {
  const rows = ask("review", {}, "1x2:0,1,3,2");
  assert.ok(
    rows.some((row) => row.boxes_lost > 0),
    JSON.stringify(rows),
  );
});

// The official library's side of the benchmark. The first line of input holds the cases, and is
// answered with whether strict mode accepts each. Every later line asks for that many passes over
// the accepted ones, and is answered with their CPU seconds.
import { createInterface } from "node:readline";
import { MessageProcessor, STRICT_VALIDATION } from "a2ui-reference/v0_9";
import { basicCatalog } from "a2ui-reference/v0_9/basic_catalog";

// Everything before the measured message happens here, off the clock.
function prepare({ before, message }) {
  const processor = new MessageProcessor([basicCatalog], undefined, {
    validationConfig: STRICT_VALIDATION,
  });
  processor.processMessages(JSON.parse(before));
  return () => processor.processMessages([JSON.parse(message)]);
}

function isAccepted(example) {
  try {
    prepare(example)();
    return true;
  } catch {
    return false;
  }
}

function pass(cases) {
  const runs = cases.map(prepare);
  const start = process.cpuUsage();
  for (const run of runs) run();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

let cases;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (cases) {
    let seconds = 0;
    for (let count = 0; count < request; count++) seconds += pass(cases);
    console.log(seconds);
  } else {
    const verdicts = request.map(isAccepted);
    cases = request.filter((_, index) => verdicts[index]);
    console.log(JSON.stringify(verdicts));
  }
}

// A reporter for `node --test` that writes a line of JSON for each result, and prints nothing.
import fs from "node:fs";
import path from "node:path";

const folder = process.env.ADD_GIT_RESULTS;
// A run that a test starts is no part of this one.
delete process.env.ADD_GIT_RESULTS;

export default async function* (events) {
  const records = folder && fs.openSync(path.join(folder, `${process.pid}.jsonl`), "a");
  const testFiles = new Set();
  const open = [];

  function record(fields) {
    if (folder) {
      fs.writeSync(records, JSON.stringify({ owner: "test", ...fields }) + "\n");
    }
  }

  function finish(data, hasFailed) {
    const test = open[data.nesting] ?? { allPassed: true };
    const result = resultOf(data, hasFailed);
    const parent = open[data.nesting - 1];
    if (parent) {
      parent.hasChildren = true;
      parent.allPassed &&= test.allPassed && result === "passed";
    }
    // Node tells where a test was declared, which may be in a helper.
    const file = testFiles.has(data.file) ? data.file : "";
    const fields = { name: data.name, file, group: open[0]?.name ?? data.name };
    if (test.hasChildren) {
      record({ ...fields, result: test.allPassed ? result : "skipped", is_parent: true });
    }
    const failedByItself = result === "failed" && data.details.error?.failureType !== "subtestsFailed";
    if (!test.hasChildren || failedByItself) {
      record({ ...fields, result, did_not_load: hasFailed && isFile(data) });
    }
    open.length = data.nesting;
  }

  for await (const { type, data } of events) {
    if (type === "test:enqueue" && isFile(data)) {
      testFiles.add(data.file);
    } else if (type === "test:start") {
      open[data.nesting] = { name: data.name, allPassed: true };
    } else if (type === "test:pass" || type === "test:fail") {
      finish(data, type === "test:fail");
    }
  }
}

function isFile(data) {
  return data.nesting === 0 && path.resolve(data.name) === data.file;
}

function resultOf(data, hasFailed) {
  if (data.skip !== undefined || data.todo !== undefined) {
    return "skipped";
  }
  return hasFailed ? "failed" : "passed";
}

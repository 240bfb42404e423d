// Given to Mocha's --require, this writes a line of JSON for each result, and leaves the reporter as it is.
const fs = require("fs");
const path = require("path");

// Mocha calls this on its runner, once the test files have loaded.
exports.mochaGlobalSetup = function () {
  const folder = process.env.ADD_GIT_RESULTS;
  if (!folder) {
    return;
  }
  // A Mocha that a test starts is no part of this run.
  delete process.env.ADD_GIT_RESULTS;
  const records = fs.openSync(path.join(folder, `${process.pid}.jsonl`), "a");
  // A test may replace the functions of fs.
  const write = fs.writeSync;

  for (const [event, result] of [["pass", "passed"], ["fail", "failed"], ["pending", "skipped"]]) {
    this.on(event, (test) => {
      const owner = test.parent ? test.parent.fullTitle() : "";
      write(records, JSON.stringify({ owner, name: test.title, result, file: test.file || "" }) + "\n");
    });
  }
};

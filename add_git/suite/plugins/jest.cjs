// A Jest reporter that writes a line of JSON for each result. Under --bail, Jest exits before it writes its own JSON.
const fs = require("fs");
const path = require("path");

const records = path.join(process.env.ADD_GIT_RESULTS, `${process.pid}.jsonl`);
const RESULTS = { passed: "passed", failed: "failed" };

function record(fields) {
  fs.appendFileSync(records, JSON.stringify(fields) + "\n");
}

module.exports = class {
  onRunStart() {
    fs.appendFileSync(records, "");
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError }) {
    for (const test of testResults) {
      // jest-junit names a test so.
      const name = `${test.ancestorTitles.join(" ")} ${test.title}`;
      record({ owner: name, name, result: RESULTS[test.status] || "skipped", file });
    }
    if (testExecError) {
      record({ name: path.relative(".", file), result: "failed", file, did_not_load: testResults.length === 0 });
    }
  }
};

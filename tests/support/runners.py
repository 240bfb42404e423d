"""One small project for each runner of the table. `doubles` passes while the code has `2 * n`, and `other` always."""

import sys
from typing import NamedTuple


class Project(NamedTuple):
    command: list
    code: str
    files: dict
    doubles: str
    """The id of that test."""
    file: str = ""
    """Its file, if the runner tells."""


PYTHON = {"price.py": "def double(n):\n    return 2 * n\n"}
SCRIPT = {"price.js": "exports.double = (n) => 2 * n;\n", "package.json": "{}"}
SCRIPT_TESTS = """\
const assert = require("assert");
const { double } = require("../price.js");
describe("price (net)", () => {
  it("doubles", () => { assert.equal(double(3), 6); });
  it("stays", () => {});
});
"""
OTHER_SCRIPT = 'it("other", () => {});\n'
NODE_IMPORT = 'const { describe, it } = require("node:test");\n'
UNITTEST = """\
import unittest
from price import double

class Price(unittest.TestCase):
    def test_doubles(self):
        with self.subTest(n=3):
            self.assertEqual(double(3), 6)

    def test_stays(self):
        pass
"""
PYTHON_TESTS = {
    "test_price.py": UNITTEST,
    "test_other.py": "import unittest\nclass Other(unittest.TestCase):\n    def test_other(self): pass\n",
}
SCRIPTS = {**SCRIPT, "test/price.test.js": SCRIPT_TESTS, "test/other.test.js": OTHER_SCRIPT}
GO_TESTS = """\
package price

import "testing"

func TestDoubles(t *testing.T) {
	t.Run("doubles", func(t *testing.T) {
		if Double(3) != 6 {
			t.Fatal("not six")
		}
	})
}

func TestStays(t *testing.T) {}
"""
RUST = """\
pub fn double(n: i32) -> i32 {
    2 * n
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles() {
        assert_eq!(super::double(3), 6);
    }

    #[test]
    fn stays() {}
}
"""
JAVA_TESTS = """\
import org.junit.jupiter.api.*;

class PriceTest {
    @Test void doubles() { Assertions.assertEquals(6, Price.twice(3)); }
    @Test void stays() {}
}
"""
# These are the versions that Debian 12 has.
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>price</artifactId><version>1</version>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version>
    </dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>
"""

PROJECTS = {
    "pytest": Project(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"],
        "price.py",
        {**PYTHON, **PYTHON_TESTS},
        "test_price.Price::test_doubles",
        "test_price.py",
    ),
    "unittest": Project(
        [sys.executable, "-m", "unittest"],
        "price.py",
        {**PYTHON, **PYTHON_TESTS},
        "test_price.Price::test_doubles",
        "test_price.py",
    ),
    "vitest": Project(
        ["vitest", "--globals", "--no-cache"],
        "price.js",
        SCRIPTS,
        "test/price.test.js::price (net) > doubles",
        "test/price.test.js",
    ),
    "jest": Project(
        ["jest", "--runInBand"], "price.js", SCRIPTS, "price (net) doubles::price (net) doubles", "test/price.test.js"
    ),
    "mocha": Project(["mocha"], "price.js", SCRIPTS, "price (net)::doubles", "test/price.test.js"),
    "node": Project(
        ["node", "--test", "test/other.test.js", "test/price.test.js"],
        "price.js",
        {**SCRIPT, "test/price.test.js": NODE_IMPORT + SCRIPT_TESTS, "test/other.test.js": NODE_IMPORT + OTHER_SCRIPT},
        "test::doubles",
        "test/price.test.js",
    ),
    "go": Project(
        ["go", "test", "./..."],
        "price.go",
        {
            "go.mod": "module shop\n\ngo 1.20\n",
            "price.go": "package price\n\nfunc Double(n int) int {\n\treturn 2 * n\n}\n",
            "price_test.go": GO_TESTS,
            "other/other_test.go": 'package other\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n',
        },
        "shop::TestDoubles/doubles",
    ),
    "cargo": Project(
        ["cargo", "test", "-q", "--offline"],
        "src/lib.rs",
        {
            "Cargo.toml": '[package]\nname = "price"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": RUST,
            "tests/other.rs": "#[test]\nfn other() {}\n",
        },
        "tests::doubles",
    ),
    "mvn": Project(
        ["mvn", "-o", "-q", "test"],
        "src/main/java/Price.java",
        {
            "pom.xml": POM,
            "src/main/java/Price.java": "class Price { static int twice(int n) { return 2 * n; } }\n",
            "src/test/java/PriceTest.java": JAVA_TESTS,
            "src/test/java/OtherTest.java": "class OtherTest { @org.junit.jupiter.api.Test void other() {} }\n",
        },
        "PriceTest::doubles",
    ),
}

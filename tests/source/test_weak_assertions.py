import pytest

from add_git.source.languages import read
from add_git.source.reader import Asserts

TESTS = {
    "py": "def test_a(self):\n    %s\n",
    "ts": "it('a', async (t) => { %s })\n",
    "go": "package a\nfunc TestA(t *testing.T) {\n%s\n}\n",
    "rs": "#[test]\nfn a() { %s; }\n",
}
WEAK = {
    "py": [
        "assert f(2) is not None, 'why'",
        "assert None != a and (isinstance(a, int) or type(a) is str)",
        "assert not (a is None)",
        "assert len(f(a, b > 1)) > 0",
        "assert 0 < len(a)",
        "assert a != ''",
        "self.assertIsNotNone(a)",
        "self.assertIsInstance(a, int)",
        "self.assertGreaterEqual(len(a), 1)",
        "self.assertIsNot(a, None)",
        "self.assertFalse(a is None)",
        "assert_that(f(1)).is_not_none()",
        "assert_that(a, instance_of(int))",
    ],
    "ts": [
        "expect(f(2)).toBeDefined()",
        "expect(a).not.toBeNull()",
        "await expect(a).resolves.not.toBe(undefined)",
        "expect(a).toBeInstanceOf(A)",
        "expect(typeof a).toBe('number')",
        "expect(a.length).toBeGreaterThan(0)",
        "expect(a).not.toHaveLength(0)",
        "expect(a).toEqual(expect.any(Number))",
        "expect(Array.isArray(a)).toBe(true)",
        "expect(a).to.exist",
        "expect(a).to.be.a('number')",
        "expect(a).to.not.be.empty",
        "expect(a).to.have.length.above(0)",
        "f(1).should.be.an('array')",
        "assert(a !== undefined)",
        "assert.ok(a instanceof A)",
        "assert.notStrictEqual(a, null)",
        "t.assert.equal(typeof a, 'string')",
        "assert.isNotNull(a)",
    ],
    "go": [
        'if f(2) == nil { t.Fatal("nil") }',
        'if a, err := f(); err != nil || len(a) == 0 { t.Errorf("%v", err) }',
        'if a == "" { t.Fail() }',
        'if _, ok := a.(int); !ok { t.Error("type") }',
        "assert.NotNil(t, a); require.NoError(t, err); assert.Nil(t, err)",
        'assert.NotEmptyf(t, a, "why"); assert.IsType(t, 0, a); assert.Greater(t, len(a), 0)',
    ],
    "rs": [
        'assert!(f(2).is_some(), "why")',
        "assert!(a.is_ok() && !b.is_empty())",
        "assert!(a.len() > 0)",
        "assert_ne!(a, None)",
        "assert_eq!(a.is_ok(), true)",
        "assert!(matches!(a, Some(_)))",
        "f(2).unwrap()",
    ],
}
STRONG = {
    "py": [
        "assert a",
        "assert a is None",
        "assert a is not None and a > 1",
        "assert a is not None; assert a == 2",
        "assert len(a) == 2",
        "assert len(a) > 1",
        "assert not len(a)",
        "assert 0 < len(a) < 3",
        "assert a == 'b is not None'",
        "assert error is not None",
        "self.assertIsNone(a)",
        "self.assertEqual(len(a), 0)",
        "assert_that(a).is_not_none().is_equal_to(2)",
    ],
    "ts": [
        "expect(a).toBe(2)",
        "expect(a).toBeNull()",
        "expect(a).not.toBeDefined()",
        "expect(a).toHaveLength(2)",
        "expect(a).toBeGreaterThan(0)",
        "expect(a).toEqual({ b: 1, c: expect.any(Number) })",
        "expect(a).to.be.a('number').that.equals(2)",
        "await expect(a).rejects.toBeDefined()",
        "assert.ok(a)",
        "assert.throws(f)",
    ],
    "go": [
        'if f(2) != 4 { t.Fatal("wrong") }',
        'if f(2) != nil { t.Fatal("found") }',
        'if err == nil { t.Fatal("no error") }',
        'if a == nil { return } else { t.Fatal("found") }',
        'switch f(2) { case 1: t.Fatal("one") }',
        "assert.Equal(t, 4, f(2))",
        "check(t, f(2))",
        't.Run("a", checkA)',
    ],
    "rs": [
        "assert_eq!(f(2), Some(4))",
        "assert!(a.is_none())",
        "assert!(a.is_err())",
        "assert!(a.is_empty())",
        "assert!(matches!(a, Some(4)))",
        "insta::assert_snapshot!(a)",
        "f(2).unwrap_err()",
    ],
}
NOTHING = {"go": ["t.Log(f(2).Error())", 't.Run("a", func(t *testing.T) { f(2) })'], "rs": ['println!("{}", f(2))']}
CONSTANTS = {"go": ["assert.True(t, true)", "if 1 != 1 { t.Fail() }"], "rs": ["assert!(true)", "assert_eq!(2, 1 + 1)"]}
KINDS = {Asserts.WEAK: WEAK, Asserts.SOMETHING: STRONG, Asserts.NOTHING: NOTHING, Asserts.CONSTANTS: CONSTANTS}


@pytest.mark.parametrize(
    ("suffix", "body", "expected"),
    [(suffix, body, kind) for kind, table in KINDS.items() for suffix, bodies in table.items() for body in bodies],
)
def test_what_a_test_asserts(suffix, body, expected):
    source = read(f"a.{suffix}", (TESTS[suffix] % body).encode())

    assert source.problem is None
    assert [test.asserts for test in source.tests] == [expected]

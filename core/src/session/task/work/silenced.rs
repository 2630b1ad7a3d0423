//! Failing tests that were skipped or removed in place of being mended.

use super::Work;

/// What declares a test, at the start of a line.
const DECLARATIONS: [&str; 14] = [
    "#[test]",
    "#[tokio::test",
    "def test",
    "async def test",
    "func Test",
    "func test",
    "it(",
    "test(",
    "it '",
    "it \"",
    "test \"",
    "@Test",
    "[Fact",
    "[Test",
];
/// What keeps a test from running or from counting, anywhere in a line.
const SKIPS: [&str; 20] = [
    "#[ignore",
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "pytest.xfail(",
    "@unittest.skip",
    "@skip",
    "expectedFailure",
    ".skipTest(",
    "it.skip",
    "test.skip",
    "describe.skip",
    "it.only",
    "test.only",
    "describe.only",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "(Skip =",
    "markTestSkipped",
];

/// How many more tests run after an edit than before it. A line that is commented out declares none.
pub(crate) fn tests_gained(before: &str, after: &str) -> isize {
    let running = |text: &str| {
        let lines = || text.lines().map(str::trim_start);
        let declared = lines().filter(|line| DECLARATIONS.iter().any(|start| line.starts_with(start))).count();
        let skipped = lines().filter(|line| SKIPS.iter().any(|skip| line.contains(skip))).count();
        declared.cast_signed() - skipped.cast_signed()
    };
    running(after) - running(before)
}

impl Work {
    /// Whether an edit to the tests could hide a failure, or take that back.
    pub(crate) fn watches_tests(&self) -> bool {
        self.silenced || self.checks.iter().any(|check| check.scope.sort.runs_tests() && check.is_red())
    }

    /// Takes in an edit that changes how many tests run.
    pub(crate) fn count_tests(&mut self, gained: isize) {
        if gained != 0 && self.watches_tests() {
            self.silenced = gained < 0;
        }
    }

    /// The user has been told, and has written again. From here on the work only waits for a new pass.
    pub(crate) fn accept_silenced_tests(&mut self) {
        if std::mem::take(&mut self.silenced) {
            self.outdate_checks();
        }
    }
}

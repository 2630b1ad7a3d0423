//! Evidence is bounded and printable, and only a check can pass or fail.

use tierwise::internal::{CommandRun, Outcome, read_evidence, redact};

use crate::invariants::{ROUTER, two};

pub fn check(text: &str) {
    let (command, output) = two(text);
    for exit_code in [None, Some(0), Some(1)] {
        let evidence = read_evidence(ROUTER.config(), CommandRun { command, output, exit_code, cwd: None });
        assert!(evidence.check.is_some() || evidence.outcome == Outcome::Unknown);
        assert!(evidence.failures.len() <= 16 && evidence.summary.len() <= 300 && !evidence.summary.contains('\u{1b}'));
    }
    assert_ne!(
        read_evidence(ROUTER.config(), CommandRun { command: "cargo test", output, exit_code: Some(101), cwd: None })
            .outcome,
        Outcome::Pass
    );
    let secret = "Zx81kQ0pLm4Rt7Vw2Yb5Nc8Hd3Jf6Ag9Qs1Xe";
    assert!(text.contains(secret) || !redact(&format!("{command} ghp_{secret} {output}")).contains(secret));
}

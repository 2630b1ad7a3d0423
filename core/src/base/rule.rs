//! Every rule id that a reason can carry. `docs/rules.md` says what each means, and a test keeps the two alike.

macro_rules! rules {
    ($($variant:ident = $id:literal,)+) => {
        /// What decided something. The manual shows its id.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[expect(missing_docs, reason = "the manual lists them")]
        pub enum Rule { $($variant,)+ }

        impl Rule {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),+];

            /// The id, as reasons carry it.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)+ }
            }
        }
    };
}

rules! {
    RouteContinue = "route.continue",
    RouteGrown = "route.grown",
    RouteHint = "route.hint",
    RouteUnchanged = "route.unchanged",

    VerdictChat = "verdict.chat",
    VerdictComplaint = "verdict.complaint",
    VerdictContinue = "verdict.continue",
    VerdictDesign = "verdict.design",
    VerdictDoubt = "verdict.doubt",
    VerdictGiven = "verdict.given",
    VerdictGoAhead = "verdict.go_ahead",
    VerdictNewTask = "verdict.new_task",
    VerdictRefusal = "verdict.refusal",
    VerdictRetried = "verdict.retried",
    VerdictOwn = "verdict.rule",
    VerdictRuling = "verdict.ruling",
    VerdictDeep = "verdict.deep",
    VerdictHard = "verdict.hard",
    VerdictSlash = "verdict.slash",
    VerdictSlashOwn = "verdict.slash_rule",
    VerdictSlashUnknown = "verdict.slash_unknown",
    VerdictSure = "verdict.sure",
    VerdictUnsure = "verdict.unsure",

    RiskArea = "risk.area",
    RiskIgnored = "risk.ignored",
    RiskCritical = "risk.critical",
    RiskElevated = "risk.elevated",
    RiskSuspected = "risk.suspected",

    JudgeResting = "judge.resting",
    JudgeSilent = "judge.silent",
    JudgeVerdict = "judge.verdict",

    FloorConfirmed = "floor.confirmed",
    FloorCritical = "floor.critical",
    FloorElevated = "floor.elevated",
    FloorFailure = "floor.failure",
    FloorIrreversible = "floor.irreversible",
    FloorLearned = "floor.learned",
    FloorPath = "floor.path",
    FloorRetry = "floor.retry",
    FloorTask = "floor.task",
    FloorUnknowns = "floor.unknowns",

    OptimizeCheaper = "optimize.cheaper",
    OptimizeIneligible = "optimize.ineligible",
    OptimizeRefused = "optimize.refused",
    OptimizeMinimum = "optimize.minimum",
    OptimizeNone = "optimize.none",
    OptimizePlanMode = "optimize.plan_mode",
    OptimizeRisk = "optimize.risk",
    OptimizeTooLarge = "optimize.too_large",
    OptimizeUnsure = "optimize.unsure",
    OptimizeWork = "optimize.work",

    AuthorityCap = "authority.cap",
    AuthorityCommand = "authority.command",
    AuthorityEffortLimit = "authority.effort_limit",
    AuthorityFloorUnmet = "authority.floor_unmet",
    AuthorityHost = "authority.host",
    AuthorityRefused = "authority.refused",
    AuthorityRole = "authority.role",
    AuthoritySession = "authority.session",

    SwitchForced = "switch.forced",
    SwitchHold = "switch.hold",
    SwitchStay = "switch.stay",
    SwitchWorthIt = "switch.worth_it",

    ModeEffortOnly = "mode.effort_only",
    ModeOff = "mode.off",
    ModeShadow = "mode.shadow",
    ModeSubagentsOnly = "mode.subagents_only",
    ModeUnknownModel = "mode.unknown_model",

    GateClear = "gate.clear",
    GateEnvironment = "gate.environment",
    GateFailing = "gate.failing",
    GateExcused = "gate.excused",
    GateSendBack = "gate.send_back",
    GateUnverified = "gate.unverified",
    GateVerified = "gate.verified",
    GateWaiting = "gate.waiting",

    LadderEffort = "ladder.effort",
    LadderModel = "ladder.model",
    LadderRescue = "ladder.rescue",
    LadderRetry = "ladder.retry",
    LadderWaiting = "ladder.waiting",

    ReviewBlock = "review.block",
    ReviewPass = "review.pass",
    ReviewSecondLook = "review.second_look",
    ReviewUnclear = "review.unclear",
    ReviewUnmended = "review.unmended",

    WorkflowDone = "workflow.done",
    WorkflowExhausted = "workflow.exhausted",
    WorkflowStart = "workflow.start",
    WorkflowUnavailable = "workflow.unavailable",

    EvidenceCheck = "evidence.check",

    TaskAgent = "task.agent",
    TaskEnded = "task.ended",

    FallbackRest = "fallback.rest",
    FallbackOver = "fallback.over",

    BudgetReached = "budget.reached",
    BudgetRunaway = "budget.runaway",

    CompactPays = "compact.pays",

    GuardAsk = "guard.ask",
    GuardDeleteOutput = "guard.delete_output",
    GuardDeleteTree = "guard.delete_tree",
    GuardDestroy = "guard.destroy",
    GuardDropData = "guard.drop_data",
    GuardFloor = "guard.floor",
    GuardGitDiscard = "guard.git_discard",
    GuardGitForcePush = "guard.git_force_push",
    GuardGitForget = "guard.git_forget",
    GuardGitPush = "guard.git_push",
    GuardGitWrite = "guard.git_write",
    GuardHiddenScript = "guard.hidden_script",
    GuardHttpDelete = "guard.http_delete",
    GuardLift = "guard.lift",
    GuardOvertaken = "guard.overtaken",
    GuardOwnFiles = "guard.own_files",
    GuardOwnInput = "guard.own_input",
    GuardOwnRule = "guard.own_rule",
    GuardPermissions = "guard.permissions",
    GuardReadOnly = "guard.read_only",
    GuardSetting = "guard.setting",
    GuardSubagent = "guard.subagent",
    GuardTooDeep = "guard.too_deep",
    GuardTooLarge = "guard.too_large",
    GuardToolDelete = "guard.tool_delete",
    GuardTrusted = "guard.trusted",
    GuardUnreadRules = "guard.unread_rules",
    GuardUnreadable = "guard.unreadable",
    GuardWipeDevice = "guard.wipe_device",
    GuardWipeFiles = "guard.wipe_files",
    GuardWrite = "guard.write",

    SpawnCall = "spawn.call",
    SpawnDepth = "spawn.depth",
    SpawnDisallowed = "spawn.disallowed",
    SpawnInherit = "spawn.inherit",
    SpawnFile = "spawn.file",

    DelegationBulk = "delegation.bulk",
    DelegationComplex = "delegation.complex",
    DelegationCritical = "delegation.critical",
    DelegationCriticalWord = "delegation.critical_word",
    DelegationDirect = "delegation.direct",
    DelegationDirective = "delegation.directive",
    DelegationExplanation = "delegation.explanation",
    DelegationFiles = "delegation.files",
    DelegationFollowUp = "delegation.follow_up",
    DelegationIndependent = "delegation.independent",
    DelegationOff = "delegation.off",
    DelegationPricier = "delegation.pricier",
    DelegationResearch = "delegation.research",
    DelegationReview = "delegation.review",
    DelegationOwn = "delegation.rule",
    DelegationSearch = "delegation.search",
    DelegationSlash = "delegation.slash",
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Rule;

    #[test]
    fn the_manual_lists_exactly_these_rules() {
        let manual = include_str!(concat!("../../", env!("MANUAL"), "/rules.md"));
        let rows = manual.lines().filter_map(|line| line.strip_prefix("| `"));
        let documented: BTreeSet<_> = rows.filter_map(|row| row.split('`').next()).collect();
        let defined: BTreeSet<_> = Rule::ALL.iter().map(|rule| rule.id()).collect();
        assert_eq!(documented, defined);
    }
}

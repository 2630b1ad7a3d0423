//! Every rule id that a reason can carry, and what it means. `tierwise rules` prints them.

macro_rules! rules {
    ($($variant:ident = $id:literal: $meaning:literal,)+) => {
        /// What decided something.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[expect(clippy::doc_markdown, reason = "the meanings are printed as plain text")]
        pub enum Rule { $(#[doc = $meaning] $variant,)+ }

        impl Rule {
            /// Every rule, those of a group together.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The id, as reasons carry it.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id,)+ }
            }

            pub(crate) fn of(id: &str) -> Option<Self> {
                match id { $($id => Some(Self::$variant),)+ _ => None }
            }

            /// What a reason with this id tells.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)+ }
            }
        }
    };
}

rules! {
    RouteContinue = "route.continue": "The prompt only says to carry on, so the work keeps its route",
    RouteGrown = "route.grown": "A quick turn has begun to change code, and is planned again",
    RouteHint = "route.hint": "An am: command is misspelt",
    RouteUnchanged = "route.unchanged": "Only the host wrote the text, so the route stays",

    VerdictChat = "verdict.chat": "A greeting, thanks or a refusal",
    VerdictComplaint = "verdict.complaint": "The prompt says that the last work is wrong",
    VerdictContinue = "verdict.continue": "The prompt says to carry on",
    VerdictDesign = "verdict.design": "Hard design",
    VerdictDoubt = "verdict.doubt": "The work looks cheap, but something leaves doubt",
    VerdictGiven = "verdict.given": "The caller gave the verdict",
    VerdictGoAhead = "verdict.go_ahead": "The prompt accepts the last reply's offer",
    VerdictNewTask = "verdict.new_task": "The prompt starts other work",
    VerdictRefusal = "verdict.refusal": "The prompt declines the last reply's offer",
    VerdictRetried = "verdict.retried": "Hard work after a failed attempt",
    VerdictOwn = "verdict.rule": "One of your rules sizes the work, or is set aside as the work is risky or failing",
    VerdictRuling = "verdict.ruling": "The prompt asks whether something is safe, which Haiku may not answer",
    VerdictDeep = "verdict.deep": "The prompt asks for deep thought",
    VerdictHard = "verdict.hard": "A bug hunt or other hard work, which is never surely ordinary",
    VerdictSlash = "verdict.slash": "A slash command, sized by its name",
    VerdictSlashOwn = "verdict.slash_rule": "A slash command, sized by your table",
    VerdictSlashUnknown = "verdict.slash_unknown": "A slash command of unknown size",
    VerdictSure = "verdict.sure": "The words show clearly how large the work is",
    VerdictUnsure = "verdict.unsure": "The words do not show how large the work is",

    RiskArea = "risk.area": "The words or files belong to one of your own risk areas",
    RiskIgnored = "risk.ignored": "One of your ignored words has lost its built-in risk",
    RiskCritical = "risk.critical": "Work in a risky area, ordered or implied",
    RiskElevated = "risk.elevated": "Work near a risky area",
    RiskSuspected = "risk.suspected": "Words that may mean a risk; the judges or the edits settle it",

    JudgeResting = "judge.resting": "The judges have kept timing out, so they are not asked",
    JudgeSilent = "judge.silent": "The judges gave no tier, so the local one stands",
    JudgeVerdict = "judge.verdict": "The judges gave the tier",

    FloorConfirmed = "floor.confirmed": "An edit confirms a suspected risk, which makes it critical",
    FloorCritical = "floor.critical": "Critical risk sets a floor",
    FloorElevated = "floor.elevated": "Elevated risk sets a floor",
    FloorFailure = "floor.failure": "Failure has moved the task to a stronger model",
    FloorIrreversible = "floor.irreversible": "An irreversible command lifts the rest of the turn",
    FloorLearned = "floor.learned": "Such work has kept needing a stronger model in this project",
    FloorPath = "floor.path": "A sensitive file changes",
    FloorRetry = "floor.retry": "After a complaint or a fault, or while a check fails, work gets nothing weaker",
    FloorTask = "floor.task": "An earlier prompt of the task set the floor",
    FloorUnknowns = "floor.unknowns": "Open questions block the work",

    OptimizeCheaper = "optimize.cheaper": "With cache writes and the work to come, this model costs less",
    OptimizeIneligible = "optimize.ineligible": "A model is unavailable or too small, and another takes its place",
    OptimizeRefused = "optimize.refused": "A model would refuse the request, so it is no candidate",
    OptimizeMinimum = "optimize.minimum": "One of your keys, such as min_model, rules out a weaker model",
    OptimizeNone = "optimize.none": "No model is eligible",
    OptimizePlanMode = "optimize.plan_mode": "Plan mode keeps work off Haiku",
    OptimizeRisk = "optimize.risk": "The chance that the work is risky is worth a stronger model",
    OptimizeTooLarge = "optimize.too_large": "The request fits no model's window, so the route is among the largest",
    OptimizeUnsure = "optimize.unsure": "unsure_model rules out a weaker model",
    OptimizeWork = "optimize.work": "The model is worth its price for this work, or the work needs it",

    AuthorityCap = "authority.cap": "max_model lowers the model, or the catalogue has none on that rung",
    AuthorityCommand = "authority.command": "The prompt pins the model or the effort",
    AuthorityEffortLimit = "authority.effort_limit": "Claude Code's settings limit or lock the effort",
    AuthorityFloorUnmet = "authority.floor_unmet": "The route is under the floor",
    AuthorityHost = "authority.host":
        "A choice in the host, such as fast mode, fixes the model; or the host ran another",
    AuthorityRefused = "authority.refused":
        "The model does not go with your advisor or auto mode, so the session's own runs",
    AuthorityRole = "authority.role": "A workflow role fixes the model",
    AuthoritySession = "authority.session": "The session pins the model or the effort",

    SwitchForced = "switch.forced": "The running model is too weak, whatever the switch costs",
    SwitchHold = "switch.hold": "A switch would not pay for itself, so the running model stays",
    SwitchStay = "switch.stay": "The model is already running",
    SwitchWorthIt = "switch.worth_it": "The switch pays for itself",

    ModeEffortOnly = "mode.effort_only": "Only the effort is applied",
    ModeOff = "mode.off": "Nothing is applied or logged",
    ModeShadow = "mode.shadow": "Nothing is applied",
    ModeSubagentsOnly = "mode.subagents_only": "Only subagents are routed",
    ModeUnknownModel = "mode.unknown_model": "The session's model is not in the catalogue, so it is left alone",

    GateClear = "gate.clear": "Nothing has changed that needs a check",
    GateEnvironment = "gate.environment": "The turn ended on a check that could not run",
    GateFailing = "gate.failing": "The turn ended on a failing check",
    GateExcused = "gate.excused": "The gate stays quiet, and says why",
    GateSendBack = "gate.send_back": "The model goes back, as a check is missing or has failed",
    GateUnverified = "gate.unverified": "The turn ended with no passing check",
    GateVerified = "gate.verified": "A check passed after the last edit",
    GateWaiting = "gate.waiting": "Background agents are still running",

    LadderEffort = "ladder.effort": "Failure raises the effort",
    LadderModel = "ladder.model": "Failure moves the task to the next model",
    LadderRescue = "ladder.rescue": "Failure hands the task to a fresh builder",
    LadderRetry = "ladder.retry": "The model has no effort left to add, and gets one more try",
    LadderWaiting = "ladder.waiting": "The step waits for the next stop",

    ReviewBlock = "review.block": "A reviewer or a second look found a blocker",
    ReviewPass = "review.pass": "A reviewer or a second look found no blocker",
    ReviewSecondLook = "review.second_look": "A stronger model takes a second look",
    ReviewUnclear = "review.unclear": "A reviewer or a second look gave no verdict",
    ReviewUnmended = "review.unmended": "The turn ends with no edit since a blocker",

    WorkflowDone = "workflow.done": "The workflow ended verified and reviewed",
    WorkflowExhausted = "workflow.exhausted": "The workflow ended without being verified and reviewed",
    WorkflowStart = "workflow.start": "The workflow starts at the next stop",
    WorkflowUnavailable = "workflow.unavailable": "The workflow has no task, or agents cannot be started",

    EvidenceCheck = "evidence.check": "A check ran",

    TaskAgent = "task.agent": "Tierwise starts an agent",
    TaskEnded = "task.ended": "A floor has ended, or failure no longer raises the route",

    FallbackRest = "fallback.rest": "A model has failed or refused, so it rests and another takes its place",
    FallbackOver = "fallback.over": "A model's rest is over",

    BudgetReached = "budget.reached": "The budget is spent or a plan's limit is near, so routing is thrifty",
    BudgetRunaway = "budget.runaway": "One turn has cost far more than turns do",

    CompactPays = "compact.pays": "A summary of the conversation would save money",

    GuardAsk = "guard.ask": "Asked: no stronger model can take over, or that would cost more than failure_cost",
    GuardDeleteOutput = "guard.delete_output": "The command deletes build output or temporary files",
    GuardDeleteTree = "guard.delete_tree": "The command deletes a tree that is no build output",
    GuardDestroy = "guard.destroy": "The command destroys data or infrastructure, or publishes for good",
    GuardDropData = "guard.drop_data": "The command drops or overwrites data in a database",
    GuardFloor = "guard.floor": "The configuration makes the ruling stricter",
    GuardGitDiscard = "guard.git_discard": "The command discards uncommitted work",
    GuardGitForcePush = "guard.git_force_push": "The command overwrites or deletes remote history",
    GuardGitForget = "guard.git_forget": "The command rewrites or expires history",
    GuardGitPush = "guard.git_push": "The command changes a remote repository",
    GuardGitWrite = "guard.git_write": "The command changes the repository",
    GuardHiddenScript = "guard.hidden_script": "The command runs a script that is downloaded or decoded first",
    GuardHttpDelete = "guard.http_delete": "The command deletes something from a remote service",
    GuardLift = "guard.lift": "Denied: a stronger model takes over",
    GuardOvertaken = "guard.overtaken": "Denied: late judges have given the turn to a stronger model",
    GuardOwnFiles = "guard.own_files": "The command changes Tierwise's own configuration or data",
    GuardOwnInput = "guard.own_input": "The command redirects onto a file that it has yet to read",
    GuardOwnRule = "guard.own_rule": "One of your own rules decides",
    GuardPermissions = "guard.permissions": "The command replaces the permissions of a system or home folder",
    GuardReadOnly = "guard.read_only": "Denied to a read-only role",
    GuardSetting = "guard.setting": "The configuration sets the ruling",
    GuardSubagent = "guard.subagent": "Denied to a subagent",
    GuardTooDeep = "guard.too_deep": "Stopped: past the limit of nesting",
    GuardTooLarge = "guard.too_large": "Stopped: past the limit of size",
    GuardToolDelete = "guard.tool_delete": "An MCP tool's name says that it deletes",
    GuardTrusted = "guard.trusted": "Passes: the model is strong enough",
    GuardUnreadRules = "guard.unread_rules": "Asked: a part of the configuration cannot be read",
    GuardUnreadable = "guard.unreadable": "Stopped: broken syntax, or no command text",
    GuardWipeDevice = "guard.wipe_device": "The command overwrites a disk",
    GuardWipeFiles = "guard.wipe_files": "The command destroys files that git does not keep",
    GuardWrite = "guard.write": "The command changes something",

    SpawnCall = "spawn.call": "The call names its model",
    SpawnDepth = "spawn.depth": "Refused: agents would nest too deeply",
    SpawnDisallowed = "spawn.disallowed": "Refused: the caller's file does not let it start agents",
    SpawnInherit = "spawn.inherit": "The agent follows its parent's route",
    SpawnFile = "spawn.file": "The agent's file, or CLAUDE_CODE_SUBAGENT_MODEL, names its model",

    DelegationBulk = "delegation.bulk": "Points for delegation: it is bulk work",
    DelegationComplex = "delegation.complex": "Not delegated: it is too complex",
    DelegationCritical = "delegation.critical": "Not delegated: the work is critical",
    DelegationCriticalWord = "delegation.critical_word": "Points for delegation: it has a critical word",
    DelegationDirect = "delegation.direct": "Not delegated: am:direct",
    DelegationDirective = "delegation.directive": "The main agent is told to delegate",
    DelegationExplanation = "delegation.explanation": "Points for delegation: the user wants to be told or shown",
    DelegationFiles = "delegation.files": "Points for delegation: it spans several files",
    DelegationFollowUp = "delegation.follow_up": "Not delegated: it refers to the conversation",
    DelegationIndependent = "delegation.independent": "Points for delegation: it needs no context",
    DelegationOff = "delegation.off": "Not delegated: delegation is turned off",
    DelegationPricier = "delegation.pricier": "Not delegated: the subagent would cost more than the main agent",
    DelegationResearch = "delegation.research": "Points for delegation: it is research",
    DelegationReview = "delegation.review": "Points for delegation: it is a review",
    DelegationOwn = "delegation.rule": "Points from your rules",
    DelegationSearch = "delegation.search": "Points for delegation: it explores or searches",
    DelegationSlash = "delegation.slash": "Not delegated: it is a slash command",
}

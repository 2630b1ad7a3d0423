// The promises of the typed session.

#include <assert.h>
#include <string.h>
#include <tierwise.h>

#define EDIT "Add a --limit option to the list command and cover it with a test"
#define QUICK "What does HTTP status 409 mean?"
#define SIZED(text) text, sizeof text - 1
// Runs a session's call, whose answer is then in `last`.
#define CALL(name, ...) keep(tierwise_session_##name(session, __VA_ARGS__, &next, NULL))

static tierwise_session *session;
static tierwise_decision *last, *next;

static void keep(tierwise_status status) {
    assert(status == TIERWISE_OK);
    tierwise_decision_free(last);
    last = next;
}

static void start(const char *options, const char *id) {
    tierwise_router *router;
    tierwise_session_free(session);
    assert(tierwise_router_new(options, &router, NULL) == TIERWISE_OK);
    assert(tierwise_session_new(router, id, NULL, &session, NULL) == TIERWISE_OK);
    tierwise_router_free(router);
}

static void a_cache_holds_the_model_only_while_it_is_warm(uint64_t seconds, bool held) {
    start(NULL, NULL);
    tierwise_session_set_time(session, 1000);
    CALL(route, SIZED("Design the architecture for offline sync across devices and weigh the trade-offs"), 0);
    CALL(usage, "opus", 5, 400000, 0, 500);
    tierwise_session_set_time(session, 1000 + seconds);
    CALL(route, SIZED(QUICK), 0);
    assert(tierwise_decision_held(last) == held);
    assert((strcmp(tierwise_decision_rule(last), "switch.hold") == 0) == held);
}

static void the_reply_is_kept_and_a_stored_session_opens_again(void) {
    start(NULL, "kept");
    CALL(route, SIZED(QUICK), 0);
    CALL(record, SIZED("{\"model\": \"haiku\", \"usage\": {\"input_tokens\": 9, \"output_tokens\": 9}, "
                       "\"content\": \"Shall I drop the users table in production?\"}"));
    start(NULL, "kept");
    CALL(route, "yes, and these bytes are past the length", 3, 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_OPUS && !tierwise_session_warning(session, 0));
    CALL(compacted, true);
    CALL(route, SIZED("am:low " QUICK), 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_HAIKU && strcmp(tierwise_decision_prompt(last), QUICK) == 0);
    CALL(pin, "sonnet", NULL);
    CALL(route, SIZED(QUICK), 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_SONNET);
    CALL(route, SIZED(QUICK), 5000000);
    assert(strcmp(tierwise_decision_rule(last), "optimize.too_large") == 0);
}

static void the_gate_and_the_guard_hold(void) {
    start(NULL, NULL);
    CALL(route, SIZED(EDIT), 0);
    CALL(edit, "src/list.rs", NULL, "x");
    CALL(stop, SIZED("Done."));
    assert(tierwise_decision_send_back(last));
    CALL(command, "cargo test", SIZED("test result: ok. 3 passed; 0 failed"), false);
    CALL(stop, SIZED("Done."));
    assert(!tierwise_decision_send_back(last) && !tierwise_decision_notice(last, 0));
    CALL(guard, SIZED("git push --force origin main"), "helper");
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_DENY);
    CALL(spawn, SIZED("deploy the payment system"), NULL, 0);
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_PASS && tierwise_decision_model(last) == TIERWISE_MODEL_OPUS);
    CALL(spawn, SIZED(QUICK), NULL, 5);
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_DENY);
}

static void a_model_that_fails_rests_and_the_hosts_own_is_the_last_resort(void) {
    start(NULL, NULL);
    tierwise_session_set_host(session, "opus", NULL, false);
    tierwise_session_set_time(session, 1000);
    CALL(route, SIZED(QUICK), 0);
    CALL(failed, tierwise_decision_model_id(last), 429);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_SONNET && strstr(tierwise_decision_notice(last, 0), "429"));
    tierwise_session_set_time(session, 1299);
    CALL(route, SIZED(QUICK), 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_SONNET);
    tierwise_session_set_time(session, 1300);
    CALL(route, SIZED(QUICK), 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_HAIKU);
    CALL(route, SIZED("drop the users table in production"), 0);
    CALL(failed, "opus", 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_OPUS && !strstr(tierwise_decision_notice(last, 0), "HTTP"));
}

static void a_failure_given_as_json_gets_the_set_time_too(void) {
    start(NULL, NULL);
    tierwise_session_set_time(session, 1000);
    CALL(route, SIZED(QUICK), 0);
    CALL(call, SIZED("{\"op\": \"observe\", \"event\": {\"type\": \"failed\", \"model\": \"haiku\", \"status\": 429}}"));
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_SONNET);
    tierwise_session_set_time(session, 1300);
    CALL(route, SIZED(QUICK), 0);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_HAIKU);
}

static void any_tool_is_guarded_and_followed(void) {
    const char *options = "{\"config\": {\"risk\": {\"critical_paths\": [\"ledger/**\"]}, "
                          "\"tools\": {\"put\": {\"like\": \"Edit\", \"fields\": {\"file_path\": \"to\"}}}}}";
    start(options, NULL);
    tierwise_session_set_host(session, NULL, "/srv/shop", false);
    const char *own[] = {"to", ".tierwise.toml", NULL}, *ledger[] = {"note", "", "to", "/srv/shop/ledger/a.c", NULL};
    CALL(route, SIZED(EDIT), 0);
    CALL(guard_tool, "put", own, NULL);
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_DENY);
    assert(strstr(tierwise_decision_notice(last, 0), "TIERWISE_GUARD=off"));
    CALL(guard_tool, "put", ledger, NULL);
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_PASS);
    CALL(tool, "put", ledger, SIZED("disk full"), true);
    CALL(tool, "look_around", NULL, NULL, 0, false);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_SONNET);
    CALL(tool, "put", ledger, SIZED("ok"), false);
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_OPUS);
}

static void a_risky_change_is_reviewed_if_the_host_starts_agents(bool starts_agents) {
    start(NULL, NULL);
    tierwise_session_set_host(session, NULL, NULL, starts_agents);
    CALL(route, SIZED(EDIT), 0);
    CALL(edit, "src/auth.rs", NULL, "verify(password)");
    CALL(command, "cargo test", SIZED("test result: ok. 3 passed; 0 failed"), false);
    CALL(stop, SIZED("Done."));
    const tierwise_assignment *review = tierwise_decision_assignment(last);
    assert((review != NULL) == starts_agents);
    if (!review) return;
    assert(strcmp(review->agent, "tierwise:reviewer") == 0 && strstr(review->prompt, "src/auth.rs"));
    assert(strstr(review->model_id, "opus") && review->effort == TIERWISE_EFFORT_HIGH);
    CALL(guard, SIZED("touch a.c"), review->agent);
    assert(tierwise_decision_ruling(last) == TIERWISE_RULING_DENY);
    CALL(agent_finished, "VERDICT: BLOCK");
    assert(tierwise_decision_send_back(last) && !tierwise_decision_assignment(last));
}

static void a_subagents_tokens_count_for_the_budget_and_hold_no_model(void) {
    start("{\"config\": {\"budget\": 1}}", NULL);
    CALL(route, SIZED(EDIT), 0);
    CALL(side_usage, "subagent", "opus", 5, 400000, 0, 100000);
    CALL(route, SIZED(QUICK), 0);
    assert(strstr(tierwise_decision_notice(last, 0), "budget"));
    assert(tierwise_decision_model(last) == TIERWISE_MODEL_HAIKU);
}

static const char *judge(void *calls, const char *model, const char *system, const char *prompt, uint32_t timeout) {
    assert(strstr(model, "haiku") && *system && strstr(prompt, EDIT) && timeout > 0);
    ++*(int *)calls;
    return "{\"tier\": \"T4\", \"kind\": \"design\"}";
}

static void the_judges_are_called(void) {
    int calls = 0;
    start("{\"config\": {\"judges\": \"always\", \"judge_deadline_ms\": 60000}}", NULL);
    tierwise_session_set_judge(session, judge, &calls);
    CALL(route, SIZED(EDIT), 0);
    assert(calls == 2 && tierwise_decision_model(last) == TIERWISE_MODEL_OPUS);

    // Late judges are called at the start of the next call.
    CALL(call, SIZED("{\"op\": \"route\", \"prompt\": \"am:new " EDIT "\", \"host\": {\"late_judges\": true}}"));
    assert(calls == 2 && tierwise_decision_model(last) == TIERWISE_MODEL_SONNET);
    CALL(usage, "sonnet", 5, 0, 30000, 500);
    assert(calls == 4 && tierwise_decision_model(last) == TIERWISE_MODEL_OPUS);
}

static void bad_arguments_are_refused(void) {
    char *message;
    assert(tierwise_session_route(NULL, SIZED(QUICK), 0, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_session_route(session, NULL, 1, 0, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_session_usage(session, NULL, 0, 0, 0, 0, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_session_record(session, SIZED("{}"), &next, &message) == TIERWISE_INVALID_REQUEST);
    assert(strstr(message, "response.model"));
    tierwise_string_free(message);
    const char *no_value[] = {"file_path", NULL};
    assert(tierwise_session_guard_tool(session, "Edit", no_value, NULL, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_session_side_usage(session, "fun", "opus", 0, 0, 0, 0, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_session_failed(NULL, "opus", 429, &next, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_decision_ruling(NULL) == TIERWISE_RULING_DENY && !tierwise_decision_assignment(NULL));
}

int main(void) {
    assert(strcmp(TIERWISE_VERSION, tierwise_version()) == 0);
    a_cache_holds_the_model_only_while_it_is_warm(60, true);
    a_cache_holds_the_model_only_while_it_is_warm(86400, false);
    the_reply_is_kept_and_a_stored_session_opens_again();
    the_gate_and_the_guard_hold();
    a_model_that_fails_rests_and_the_hosts_own_is_the_last_resort();
    a_failure_given_as_json_gets_the_set_time_too();
    any_tool_is_guarded_and_followed();
    a_risky_change_is_reviewed_if_the_host_starts_agents(true);
    a_risky_change_is_reviewed_if_the_host_starts_agents(false);
    a_subagents_tokens_count_for_the_budget_and_hold_no_model();
    the_judges_are_called();
    bad_arguments_are_refused();
    tierwise_session_free(session);
    tierwise_decision_free(last);
    return 0;
}

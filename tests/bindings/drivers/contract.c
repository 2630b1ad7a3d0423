// The promises of the header. It compiles as C and as C++.

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tierwise.h>

#define THREADS 8
#define RISKY "deploy the payment system"

static tierwise_router *router;

static tierwise_decision *route(const char *prompt, const char *state) {
    tierwise_decision *decision = NULL;
    assert(tierwise_router_route(router, prompt, state, &decision, NULL) == TIERWISE_OK);
    return decision;
}

static void getters_agree_with_the_json_call(void) {
    char *answer;
    tierwise_decision *decision = route(RISKY, NULL);
    assert(tierwise_router_call(router, "{\"op\": \"route\", \"prompt\": \"" RISKY "\"}", &answer, NULL) == TIERWISE_OK);
    assert(strcmp(tierwise_decision_json(decision), answer) == 0);
    assert(tierwise_decision_model(decision) == TIERWISE_MODEL_OPUS);
    assert(tierwise_decision_effort(decision) == TIERWISE_EFFORT_HIGH);
    assert(tierwise_decision_risk(decision) == TIERWISE_RISK_CRITICAL);
    assert(!tierwise_decision_delegate(decision));
    assert(strstr(tierwise_decision_model_id(decision), "opus"));
    assert(tierwise_decision_reason(decision, 0) && !tierwise_decision_reason(decision, (size_t)-1));
    char tier[32];
    snprintf(tier, sizeof tier, "\"tier\":\"T%d\"", (int)tierwise_decision_tier(decision));
    assert(strstr(answer, tier) && strstr(answer, tierwise_version()));
    tierwise_string_free(answer);
    tierwise_decision_free(decision);
}

static void the_state_carries_the_task(void) {
    tierwise_decision *first = route(RISKY, NULL), *next = route("yes", tierwise_decision_state(first));
    assert(tierwise_decision_risk(next) == TIERWISE_RISK_CRITICAL);
    tierwise_decision_free(first);
    tierwise_decision_free(next);
}

static void bad_bytes_in_a_prompt_are_replaced(void) {
    tierwise_decision *decision = route("am:haiku caf\xe9", NULL);
    assert(tierwise_decision_model(decision) == TIERWISE_MODEL_HAIKU);
    assert(strstr(tierwise_decision_json(decision), "caf\xef\xbf\xbd"));
    tierwise_decision_free(decision);
}

static void a_failure_writes_only_the_message(void) {
    tierwise_decision *decision = NULL;
    tierwise_router *other = NULL;
    char *message = NULL;
    assert(tierwise_router_route(router, "hi", "{", &decision, &message) == TIERWISE_INVALID_STATE);
    assert(!decision && strstr(message, "damaged"));
    tierwise_string_free(message);
    assert(tierwise_router_new("{", &other, NULL) == TIERWISE_INVALID_JSON);
    assert(tierwise_router_load("{\"config_file\": \"missing.toml\"}", &other, NULL) == TIERWISE_INVALID_CONFIG);
    assert(!other);
    assert(strcmp(tierwise_status_name(TIERWISE_STORAGE), "storage") == 0);
    assert(strcmp(tierwise_status_name(TIERWISE_INTERNAL), "internal") == 0);
    assert(strcmp(tierwise_status_name(-1), "unknown") == 0);
}

static void null_is_never_followed(void) {
    tierwise_decision *decision;
    char *answer;
    assert(tierwise_router_new(NULL, NULL, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_router_route(NULL, "hi", NULL, &decision, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_router_route(router, NULL, NULL, &decision, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_router_call(router, NULL, &answer, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_hook(NULL, NULL, &answer, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_decision_model(NULL) == TIERWISE_MODEL_UNCHANGED && !tierwise_decision_json(NULL));
    assert(!tierwise_router_warning(NULL, 0));
    tierwise_router_free(NULL);
    tierwise_decision_free(NULL);
    tierwise_string_free(NULL);
}

static void load_reads_the_project_and_warns(void) {
    FILE *file = fopen(".tierwise.toml", "w");
    assert(file && fputs("[guard]\nenabled = false\n", file) >= 0 && fclose(file) == 0);
    tierwise_router *loaded;
    assert(tierwise_router_load(NULL, &loaded, NULL) == TIERWISE_OK);
    assert(strstr(tierwise_router_warning(loaded, 0), "guard.enabled") && !tierwise_router_warning(loaded, 1));
    tierwise_router_free(loaded);
}

static void a_hook_denies_a_payload_that_it_cannot_read(void) {
    char *output;
    assert(tierwise_hook("{", "{\"features\": [\"gaurd\"]}", &output, NULL) == TIERWISE_INVALID_REQUEST);
    assert(tierwise_hook("{", "{\"features\": [\"guard\"]}", &output, NULL) == TIERWISE_OK);
    assert(strstr(output, "\"deny\""));
    tierwise_string_free(output);
}

static void *route_again(void *expected) {
    for (int i = 0; i < 20; i++) {
        tierwise_decision *decision = route(RISKY, NULL);
        assert(strcmp(tierwise_decision_json(decision), tierwise_decision_json((tierwise_decision *)expected)) == 0);
        tierwise_decision_free(decision);
    }
    return NULL;
}

static void threads_share_a_router_and_a_decision(void) {
    pthread_t threads[THREADS];
    tierwise_decision *expected = route(RISKY, NULL);
    for (int i = 0; i < THREADS; i++) assert(pthread_create(&threads[i], NULL, route_again, expected) == 0);
    for (int i = 0; i < THREADS; i++) assert(pthread_join(threads[i], NULL) == 0);
    tierwise_decision_free(expected);
}

int main(void) {
    assert(tierwise_router_new(NULL, &router, NULL) == TIERWISE_OK);
    getters_agree_with_the_json_call();
    the_state_carries_the_task();
    bad_bytes_in_a_prompt_are_replaced();
    a_failure_writes_only_the_message();
    null_is_never_followed();
    load_reads_the_project_and_warns();
    a_hook_denies_a_payload_that_it_cannot_read();
    threads_share_a_router_and_a_decision();
    tierwise_router_free(router);
    return 0;
}

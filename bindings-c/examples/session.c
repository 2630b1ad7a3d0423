// Follows one turn of a session with typed calls: a prompt, its usage, an edit, a guarded command and the stop.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tierwise.h>

static tierwise_decision *decision;
static char *message;

static void check(tierwise_status status) {
    if (status == TIERWISE_OK) return;
    fprintf(stderr, "%s: %s\n", tierwise_status_name(status), message);
    exit(1);
}

// Prints the answer of the call that gave this status, and frees it.
static void show(const char *call, tierwise_status status) {
    check(status);
    const char *model = tierwise_decision_model_id(decision), *note = tierwise_decision_send_back(decision);
    bool denied = tierwise_decision_ruling(decision) == TIERWISE_RULING_DENY;
    printf("%s: %s%s\n", call, denied ? "denied, " : "", model ? model : "unchanged");
    if (note) printf("  %s\n", note);
    tierwise_decision_free(decision);
}

int main(void) {
    tierwise_router *router;
    tierwise_session *session;
    check(tierwise_router_new(NULL, &router, &message));
    check(tierwise_session_new(router, NULL, NULL, &session, &message));

    const char *prompt = "Add a --limit option to the list command", *command = "git push --force origin main";
    show("route", tierwise_session_route(session, prompt, strlen(prompt), 0, &decision, &message));
    show("usage", tierwise_session_usage(session, "sonnet", 10, 0, 20000, 500, &decision, &message));
    show("edit", tierwise_session_edit(session, "src/list.c", NULL, "int limit;", &decision, &message));
    show("guard", tierwise_session_guard(session, command, strlen(command), NULL, &decision, &message));
    show("stop", tierwise_session_stop(session, "Done.", 5, &decision, &message));

    tierwise_session_free(session);
    tierwise_router_free(router);
    return 0;
}

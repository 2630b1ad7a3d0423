// Routes each argument as one prompt of a session, then asks the guard about a command.

#include <stdio.h>
#include <tierwise.h>

static int fail(tierwise_status status, char *message) {
    fprintf(stderr, "%s: %s\n", tierwise_status_name(status), message);
    tierwise_string_free(message);
    return 1;
}

static int route(const tierwise_router *router, char **prompts) {
    tierwise_decision *previous = NULL;
    for (; *prompts; prompts++) {
        tierwise_decision *decision;
        char *message;
        tierwise_status status =
            tierwise_router_route(router, *prompts, tierwise_decision_state(previous), &decision, &message);
        tierwise_decision_free(previous);
        if (status != TIERWISE_OK) return fail(status, message);

        const char *model = tierwise_decision_model_id(decision), *reason;
        printf("%s\n", model ? model : "unchanged");
        for (size_t i = 0; (reason = tierwise_decision_reason(decision, i)); i++) printf("  %s\n", reason);
        previous = decision;
    }
    tierwise_decision_free(previous);
    return 0;
}

static int guard(const tierwise_router *router) {
    const char *request = "{\"op\": \"guard\", \"tool\": \"Bash\", \"input\": {\"command\": \"git push --force\"}}";
    char *answer, *message;
    tierwise_status status = tierwise_router_call(router, request, &answer, &message);
    if (status != TIERWISE_OK) return fail(status, message);
    puts(answer);
    tierwise_string_free(answer);
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: route PROMPT...\n", stderr);
        return 2;
    }
    tierwise_router *router;
    char *message;
    tierwise_status status = tierwise_router_new("{\"preset\": \"balanced\"}", &router, &message);
    if (status != TIERWISE_OK) return fail(status, message);

    int failed = route(router, argv + 1) || guard(router);
    tierwise_router_free(router);
    return failed;
}

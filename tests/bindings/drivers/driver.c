// Answers each line of input through tierwise_router_call. The argument has the router's options.

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tierwise.h>

// A message has no control characters, so these two escapes are all that it needs.
static void print_error(tierwise_status status, char *message) {
    printf("{\"error\":{\"code\":\"%s\",\"message\":\"", tierwise_status_name(status));
    for (const char *c = message; *c; c++) printf(*c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    puts("\"}}");
    tierwise_string_free(message);
}

static void ask_session(tierwise_session *session, const char *line) {
    tierwise_decision *decision;
    char *message;
    tierwise_status status = tierwise_session_call(session, line, strlen(line), &decision, &message);
    if (status == TIERWISE_OK) {
        puts(tierwise_decision_json(decision));
        tierwise_decision_free(decision);
    } else {
        print_error(status, message);
    }
}

int main(int argc, char **argv) {
    tierwise_router *router;
    char *line = NULL, *answer, *message;
    tierwise_status status = tierwise_router_new(argc > 1 ? argv[1] : NULL, &router, &message);
    if (status != TIERWISE_OK) {
        print_error(status, message);
        return 1;
    }
    tierwise_session *session = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0; fflush(stdout)) {
        if (line[length - 1] == '\n') line[length - 1] = '\0';
        if (strcmp(line, "session") == 0) {
            tierwise_session_free(session);
            if (tierwise_session_new(router, NULL, NULL, &session, NULL) != TIERWISE_OK) return 1;
            continue;
        }
        if (session) {
            ask_session(session, line);
            continue;
        }
        status = tierwise_router_call(router, line, &answer, &message);
        if (status == TIERWISE_OK) {
            puts(answer);
            tierwise_string_free(answer);
        } else {
            print_error(status, message);
        }
    }
    free(line);
    tierwise_session_free(session);
    tierwise_router_free(router);
    return 0;
}
